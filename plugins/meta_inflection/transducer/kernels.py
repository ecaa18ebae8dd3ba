"""The transducer's network: what it sees at each step, how it learns, and how it searches.

Hashed features index embeddings, whose sum passes two rectified layers and a softmax over the actions. Stored models
depend on every feature and on its number. No kernel here allocates, so they run without numba's reference counting.
They call each other, and numba's cache notices edits to a kernel's own file alone, so they share this one.
Throughout, `i` counts the letters read and `j` the letters written.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from meta.core.kernels import kernel
from meta_inflection.transducer import guides as told
from meta_inflection.transducer.guides import GUIDES
from meta_inflection.transducer.layout import (
    AFFIX,
    GROUPS,
    MAX_KEYS,
    POINTERS,
    SEQUENCE,
    SOUND,
    STEP,
    TAG,
    WHOLE_TAG,
    WIDTH,
    WORD,
    Floats,
    Integers,
    Letters,
    Minibatch,
    NetworkWeights,
    Scratch,
)
from meta_inflection.transducer.sounds import CONSONANTAL, FRONT, ROUNDED, SIBILANT, SONORANT, STOP, VOCALIC, VOICELESS
from meta_inflection.transducer.spelling import CONSONANT, COPY, DELETE, END, FIRST_LETTER, GAP, SPACE, VOWEL

_SCRAMBLER = 0x2545F4914F6CDD1D
_ZERO = np.float32(0)
_long = cast(Callable[[Any], int], np.int64)
"""One type for every whole number that is passed on, so that each kernel is compiled once."""
_inner = kernel(_nrt=False, fastmath=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
_putting = kernel(_nrt=False, signature_or_function="void(i8[::1], i8, i8)")  # else compiled anew for each constant
_outer = kernel(_nrt=False, fastmath=True, no_cfunc_wrapper=True)


@_inner
def _wrapped(number: int, factor: int, addend: int) -> int:
    """Modulo 2**64. Signed overflow is undefined in compiled code, and would tie a model to one compiler."""
    return _long(np.uint64(number) * np.uint64(factor) + np.uint64(addend))


@_inner
def _mix(first: int, second: int) -> int:
    return _wrapped(first ^ (first >> 29), _long(_SCRAMBLER), second + 1)


@_putting
def _put_slot(keys: Integers, feature: int, slot: int) -> None:
    keys[0] = min(keys[0] + 1, MAX_KEYS - 1)
    keys[keys[0]] = slot * GROUPS + (feature >> 6)


@_inner
def _hashed(feature: int, value: int) -> int:
    mixed = _wrapped(_wrapped(feature, _long(0x1E3779B97F4A7C15), value), _long(_SCRAMBLER), _long(0))
    return _wrapped(mixed ^ (mixed >> 29), _long(_SCRAMBLER), _long(0))


@_putting
def _put(keys: Integers, feature: int, value: int) -> None:
    _put_slot(keys, feature, _hashed(feature, value) >> 32)


@_putting
def _put_low(keys: Integers, feature: int, value: int) -> None:
    """As good as `_put`. Stored models have some features under the hash's low bits."""
    _put_slot(keys, feature, _hashed(feature, value) >> 3)


@_inner
def _see_word(batch: Minibatch, row: int, keys: Integers) -> None:
    """The features that hold for a whole word."""
    word, n, guides, lower = batch.words[row], batch.lengths[row], batch.guides[row], batch.lower
    keys[0] = 0
    for fingerprint in batch.tags[row]:
        if fingerprint:
            _put(keys, TAG if keys[0] else WHOLE_TAG, fingerprint)
    ending = beginning = vowels = last_vowels = first_vowel = shape = _long(0)
    for i in range(min(n, 7)):
        last, first = _long(lower[word[n - 1 - i]]), _long(lower[word[i]])
        ending, beginning = _mix(ending, last), _mix(beginning, first)
        _put(keys, AFFIX, ending)
        _put(keys, AFFIX + 1, beginning)
        if 0 < i < 4:
            _put(keys, AFFIX + 2, last * 4 + i)
            _put(keys, AFFIX + 3, first * 4 + i)
    for i in range(n - 1, -1, -1):
        letter = _long(lower[word[i]])
        shape = _mix(shape, CONSONANT if batch.kinds[letter] == CONSONANT else letter)
        if batch.kinds[letter] == VOWEL:
            vowels, first_vowel, last_vowels = vowels + 1, letter, _mix(last_vowels, letter)
            _put_low(keys, WORD, letter * 4 + min(vowels, 3))
            if 1 < vowels < 4:
                _put(keys, WORD + 1, last_vowels)
    _put(keys, WORD + 2, shape)
    _put(keys, WORD + 3, first_vowel)
    _put(keys, WORD + 4, min(vowels, 5))
    _put_slot(keys, WORD + 5, 0)  # a bias
    for guide in range(GUIDES):
        same = guides[guide, told.SHARED] == told.SAME_WORD
        if guides[guide, told.SHARED] > 5:
            _put(keys, WORD + 6, guides[guide, told.CHANGE] * 2 + same)
            _put(keys, WORD + 7, guides[guide, told.TAGGED_CHANGE] * 2 + same)
        for bit in range(63 if same and guide < 2 else 0):
            if guides[guide, told.DIFFERENCE] >> bit & 1:
                _put(keys, WORD + 8, bit * 2 + guide)


@_inner
def _see_source(batch: Minibatch, row: int, i: int, keys: Integers) -> None:
    """The letters around the reading head, and the vowels and words still to come."""
    word, n, lower, kinds = batch.words[row], batch.lengths[row], batch.lower, batch.kinds
    shape = ahead = behind = vowels = harmony = gaps = gaps_behind = _long(0)
    for offset in range(-3, 4):
        if offset > 0:
            _put(keys, STEP, lower[word[i + offset]] * 8 + offset)
        else:
            _put_low(keys, STEP, lower[word[i + offset]] * 8 + offset)
        shape = shape * 4 + kinds[word[i + offset]] * (abs(offset) < 3)
    for reach in range(4):
        ahead, behind = (
            _mix(ahead, _long(lower[word[i + reach]])),
            _mix(behind, _long(lower[word[i - 1 - reach]])),
        )
        if reach:
            _put(keys, SEQUENCE, ahead)
            _put(keys, SEQUENCE + 1, behind)
    _put(keys, SEQUENCE + 2, lower[word[i - 1]] << 20 | lower[word[i]])
    _put_low(keys, STEP + 1, shape)
    _put(keys, STEP + 2, min(n - i, 7))
    _put(keys, STEP + 3, min(i, 5))
    _put_low(keys, STEP + 4, (word[i - 1] == word[i]) + 2 * (word[i] == word[i + 1]) + 4 * (word[i + 1] == word[i + 2]))
    word_end = n
    for place in range(n):
        letter = lower[word[place]]
        if kinds[letter] == GAP and place < i:
            gaps_behind += 1
        elif kinds[letter] == GAP:
            gaps, word_end = gaps + 1, min(word_end, place)
        elif kinds[letter] == VOWEL and place >= i and not gaps:
            vowels += 1
            if vowels < 4:
                _put(keys, STEP + 5, letter * 4 + vowels)
            if not harmony and not batch.neutral[letter]:
                harmony = letter
    _put(keys, STEP + 6, min(vowels, 3) * 4 + kinds[word[i]])
    _put(keys, STEP + 7, harmony)
    if gaps or gaps_behind:
        _put_low(keys, STEP + 8, min(gaps, 2) * 3 + min(gaps_behind, 2))
        _put_low(keys, STEP + 9, min(word_end - i, 5) * 2 + min(gaps, 1))


@_inner
def _see_written(batch: Minibatch, written: Letters, j: int, keys: Integers, hints: Integers) -> None:
    """The last letters and vowels written, and the last vowel that may govern harmony."""
    shape = behind = vowels = harmony = _long(0)
    for back in range(1, 5):
        letter = _long(batch.lower[written[j - back]])
        shape, behind = shape * 4 + batch.kinds[letter], _mix(behind, letter)
        _put(keys, STEP + 10, letter * 8 + back)
        if back > 1:
            _put(keys, SEQUENCE + 3, behind)
        if back % 2:
            _put(keys, STEP + 11, (shape * 4 + back) * 2 + (back > 1 and written[j - 1] == written[j - 2]))
    hints[GUIDES], hints[GUIDES + 1] = written[j - 1] or -1, -1
    for place in range(j - 1, -1, -1):
        letter = batch.lower[written[place]]
        if batch.kinds[letter] == VOWEL:
            vowels += 1
            if vowels == 1:
                hints[GUIDES + 1] = letter
            if vowels < 4:
                _put(keys, STEP + 12, letter * 4 + vowels)
            if not harmony and not batch.neutral[letter]:
                harmony = letter
                _put(keys, STEP + 13, letter * 8 + min(vowels, 4))
    _put(keys, STEP + 14, harmony)


@_inner
def _see_edits(batch: Minibatch, row: int, actions: Letters, step: int, i: int, j: int, scratch: Scratch) -> None:
    """The edits so far. An edit is a run of deletions and insertions, and its skeleton does not tell vowels apart."""
    word, n, kinds, keys, written = batch.words[row], batch.lengths[row], batch.kinds, scratch.keys, scratch.written
    edit = skeleton = inserted = deleted = removed = edit_before = first_edit = copies = edits = dropped = _long(0)
    for past in range(step):
        action = _long(actions[past])
        if action == COPY:
            if inserted or deleted:
                edit_before, edits, copies = _mix(edit, deleted), edits + 1, 0
                first_edit = first_edit or edit_before
            edit = skeleton = inserted = deleted = 0
            copies += 1
        elif action == DELETE:
            deleted, dropped = deleted + 1, dropped + (past == dropped)
        else:
            inserted, edit = inserted + 1, _mix(edit, action)
            skeleton = _mix(skeleton, VOWEL if kinds[action] == VOWEL else action)
    last = min(actions[step - 1], FIRST_LETTER) if step else END
    _put_low(keys, STEP + 15, last)
    _put(keys, STEP + 16, (min(inserted, 12) * 8 + min(deleted, 7) * (not inserted)) * 2 + (i == n))
    _put_low(keys, STEP + 17, min(copies, 4) * 4 + min(edits, 3))
    _put(keys, STEP + 18, edit_before)
    _put(keys, STEP + 19, first_edit)
    _put(keys, STEP + 20, _mix(_mix(batch.tags[row, 0], skeleton), min(n - i, 3) * 2 + (i == 0)))
    _put_low(keys, SEQUENCE + 4, batch.lower[word[i]] * 4 + last)
    for place in range(i - deleted, i):
        removed = _mix(removed, _long(batch.lower[word[place]]))
    if deleted:
        _put(keys, STEP + 21, removed)
    if inserted:
        _put(keys, STEP + 22, edit)
        _put(keys, STEP + 23, skeleton)
    recent = _long(0)
    for back in range(1, min(inserted, 14) + 1):
        letter = _long(written[j - back])
        recent = _mix(recent, VOWEL if kinds[letter] == VOWEL else letter)
        if 1 < back < 6:
            _put(keys, STEP + 24, recent)
        if back > 2 and kinds[letter] != VOWEL:
            _put_low(keys, STEP + 25, letter)
    for place in range(1, batch.tags.shape[1] if inserted or i == n or i == 0 else 0):
        if batch.tags[row, place]:
            _put(keys, STEP + 26, _mix(batch.tags[row, place], skeleton << 1 | (i == 0)))

    # A particle moves from behind the last space to the front, or from the front to behind a new space.
    moving = _long(-1)
    for place in range(n if i == 0 else 0):
        if kinds[word[place]] == GAP:
            moving = word[min(place + 1 + j, n)]
    for back in range(min(inserted, dropped + 1) if dropped else 0):
        if written[j - 1 - back] == SPACE:
            moving = word[back] if back < dropped else END
            break
    scratch.hints[GUIDES + 2] = moving
    if dropped or moving >= 0:
        _put_low(keys, STEP + 27, min(dropped, 2) * 4 + min(moving, 1))


@_inner
def _see_guides(batch: Minibatch, row: int, i: int, j: int, scratch: Scratch) -> None:
    """Each guide hints at the letter that it has after its longest stretch like the one just written."""
    word, n, written, hints = batch.words[row], batch.lengths[row], scratch.written, scratch.hints
    for guide in range(GUIDES):
        other, shared = batch.guides[row, guide, told.ROW], batch.guides[row, guide, told.SHARED]
        hints[guide] = -1
        if other < 0:
            continue
        target, expected = batch.guide_targets[other], j + (batch.guide_lengths[other] - n) * (2 * i > n)
        best = matched = 0
        for place in range(len(target)):
            length = 0
            while length < min(j + 1, 6) and target[place - 1 - length] == written[j - 1 - length]:
                length += 1
            if length and 1024 * length - abs(place - expected) > best:
                best, hints[guide], matched = 1024 * length - abs(place - expected), target[place], length
            if not target[place]:
                break
        state = 1 + (hints[guide] == word[i]) + 2 * (hints[guide] == word[i + 1]) if matched else 0
        _put(scratch.keys, STEP + 28, ((guide * 8 + matched) * 8 + state) * 2 + (shared == told.SAME_WORD))
        closeness = 16 if shared == told.SAME_WORD else min(shared, 14 + shared % 2)
        _put(scratch.keys, STEP + 29, (guide * 32 + closeness) * 8 + state)


@_inner
def _see_sounds(batch: Minibatch, letters: Letters, start: int, stop: int, ahead: int, scratch: Scratch) -> None:
    """On one side: the classes of the next letter, of the nearest vowel, and of the vowel that governs harmony."""
    sounds, keys, feature = batch.sounds, scratch.keys, SOUND + 8 * ahead
    next_sound, nearest, governing = sounds[letters[start]], 0, 0
    _put(keys, feature, next_sound & (VOCALIC | CONSONANTAL | VOICELESS))
    for manner in STOP, SIBILANT, SONORANT:
        if next_sound & manner:
            _put(keys, feature, manner)
    for place in range(start, stop, 2 * ahead - 1):
        if sounds[letters[place]] & VOCALIC and not governing:
            nearest = nearest or sounds[letters[place]]
            governing = sounds[letters[place]] * (not batch.neutral[letters[place]])
    governing = governing or nearest
    if nearest:
        _put(keys, feature + 1, governing & FRONT)
        _put(keys, feature + 2, nearest & FRONT)
        _put(keys, feature + 3, nearest & ROUNDED)
        _put(keys, feature + 4, nearest & (FRONT | ROUNDED))
    for action in range(scratch.actions):
        vote = 0.5 * (sounds[action] & nearest & VOCALIC)
        scratch.agreements[2 * ahead, action] = -vote if (sounds[action] ^ governing) & FRONT else vote
        scratch.agreements[2 * ahead + 1, action] = -vote if (sounds[action] ^ nearest) & ROUNDED else vote


@_inner
def _see_step(batch: Minibatch, row: int, actions: Letters, step: int, i: int, j: int, scratch: Scratch) -> None:
    scratch.keys[0] = 0
    _see_source(batch, row, i, scratch.keys)
    _see_written(batch, scratch.written, j, scratch.keys, scratch.hints)
    _see_edits(batch, row, actions, step, i, j, scratch)
    _see_guides(batch, row, i, j, scratch)
    if len(scratch.agreements):
        _see_sounds(batch, scratch.written, j - 1, _long(-1), _long(0), scratch)
        _see_sounds(batch, batch.words[row], i, batch.lengths[row], _long(1), scratch)


@_inner
def _chance(random: Integers) -> float:
    random[0] = _wrapped(random[0], _long(6364136223846793005), _long(1442695040888963407))
    return float((random[0] >> 40) & 0xFFFF) / 0x10000


@_inner
def _add_rows(total: Floats, table: Floats, rows: Integers, values: Floats, count: int) -> None:
    """Four at a time, which spares most of the loads and stores of the total."""
    for k in range(count, count + 3):
        rows[k], values[k] = 0, 0
    for k in range(0, count, 4):
        a, b, c, d = table[rows[k]], table[rows[k + 1]], table[rows[k + 2]], table[rows[k + 3]]
        p, q, r, s = values[k], values[k + 1], values[k + 2], values[k + 3]
        for unit in range(len(total)):
            total[unit] += p * a[unit] + q * b[unit] + r * c[unit] + s * d[unit]


@_inner
def _embed(weights: NetworkWeights, scratch: Scratch, is_step: int, total: Floats) -> int:
    """Sum the embeddings of the keys that the network knows and dropout spares. Returns how many there are."""
    rows, values, rates, count = scratch.rows[is_step], scratch.values[is_step], scratch.rates[is_step], _long(0)
    for index in range(1, scratch.keys[0] + 1):
        group, slot = scratch.keys[index] % GROUPS, scratch.keys[index] // GROUPS & (len(weights.row_of) - 1)
        dropout = scratch.dropouts[group]
        rows[count], values[count], rates[count] = weights.row_of[slot], 1 / (1 - dropout), scratch.group_rates[group]
        count += (rows[count] > 0) & (dropout == 0 or _chance(scratch.random) >= dropout)
    for unit in range(WIDTH):
        total[unit] = scratch.word_sum[unit] if is_step else 0
    _add_rows(total, weights.embeddings, rows, values, count)
    return int(count)


@_inner
def _hinted(hints: Integers, pointer: int, letter: int, size: int) -> int:
    """The action that works towards writing a hinted letter when `letter` is next to be read, or -1."""
    hint = hints[pointer]
    if hint == END:
        return END if letter == END else DELETE
    if hint == letter and pointer < GUIDES:
        return COPY
    return int(hint) if FIRST_LETTER <= hint < size else -1


@_inner
def _predict(weights: NetworkWeights, scratch: Scratch, letter: int) -> int:
    """From the first layer's sums to the probabilities of the actions. Returns how many units fire."""
    units, firing, values, scores = scratch.units, scratch.rows[2], scratch.values[2], scratch.scores
    dropout, size, count = scratch.dropouts[-1], scratch.actions, _long(0)
    for unit in range(2 * WIDTH):
        if unit == WIDTH:
            for other in range(WIDTH, 2 * WIDTH):
                units[other] = 0
            _add_rows(units[WIDTH:], weights.hidden, firing, values, count)
        firing[count], values[count] = unit, units[unit]
        count += units[unit] > 0
        if dropout and unit % WIDTH == WIDTH - 1:
            kept = 0
            for k in range(count):
                fresh = firing[k] > unit - WIDTH
                firing[kept], values[kept] = firing[k], values[k] / (1 - dropout * fresh)
                kept += _chance(scratch.random) >= dropout * fresh
            count = kept
    for output in range(len(scores)):
        scores[output] = 0
    _add_rows(scores, weights.outputs, firing, values, count)
    for pointer in range(POINTERS):
        action = _hinted(scratch.hints, pointer, letter, size)
        if action >= 0:
            scores[action] += scores[size + pointer]
    for agreement in range(len(scratch.agreements)):
        for action in range(size):
            scores[action] += scratch.agreements[agreement, action] * scores[size + POINTERS + agreement]
    if letter == END:
        scores[COPY] = scores[DELETE] = -1e9
    else:
        scores[END] = -1e9
    top, total = scores[0], _ZERO
    for action in range(size):
        top = max(top, scores[action])
    for action in range(size):
        scores[action] = np.exp(scores[action] - top) if scores[action] >= top - 11 else _ZERO
        total += scores[action]
    for action in range(size):
        scores[action] /= total
    return int(count)


@_inner
def _correct(weights: NetworkWeights, scratch: Scratch, letter: int, action: int, count: int) -> None:
    """Move both layers towards the right action, and leave the clipped gradient of the first layer's sums."""
    firing, scores, gradients = scratch.rows[2], scratch.scores, scratch.gradients
    size, second, norm = scratch.actions, gradients[WIDTH:], _ZERO
    scores[action] -= 1
    for pointer in range(POINTERS):
        hinted = _hinted(scratch.hints, pointer, letter, size)
        scores[size + pointer] = scores[hinted] if hinted >= 0 else _ZERO
    for agreement in range(len(scratch.agreements)):
        total = _ZERO
        for other in range(size):
            total += scratch.agreements[agreement, other] * scores[other]
        scores[size + POINTERS + agreement] = total
    for unit in range(2 * WIDTH):
        gradients[unit] = 0
    for k in range(count - 1, -1, -1):
        step, outputs, total = scratch.group_rates[-1] * scratch.values[2, k], weights.outputs[firing[k]], _ZERO
        for output in range(len(scores)):
            total += outputs[output] * scores[output]
            outputs[output] -= step * scores[output]
        if firing[k] < WIDTH:
            hidden = weights.hidden[firing[k]]
            for unit in range(WIDTH):
                total += hidden[unit] * second[unit]
                hidden[unit] -= step * second[unit]
            norm += total * total
        gradients[firing[k]] = total / (1 - scratch.dropouts[-1])
    for unit in range(WIDTH):
        gradients[unit] /= np.sqrt(max(norm, np.float32(1)))
        scratch.word_gradient[unit] += gradients[unit]


@_inner
def _descend(embeddings: Floats, rows: Integers, rates: Floats, count: int, gradient: Floats) -> None:
    for k in range(count):
        embedding, rate = embeddings[rows[k]], rates[k]
        for unit in range(WIDTH):
            embedding[unit] -= rate * gradient[unit]


@_inner
def _act(word: Letters, written: Letters, action: int, i: int, j: int) -> tuple[int, int]:
    written[j] = word[i] if action == COPY else action
    return i + (action == COPY) + (action == DELETE), j + (action != DELETE)


@_outer
def count_features(batch: Minibatch, actions: Letters, scratch: Scratch, counts: Letters) -> None:
    """Count in `counts[0]` the rows in which each hashed feature occurs. `counts[1]` remembers the last such row."""
    for row in range(len(batch.words)):
        i = j = _long(0)
        _see_word(batch, row, scratch.keys)
        for step in range(actions.shape[1]):
            for key in scratch.keys[1 : scratch.keys[0] + 1]:
                slot = key // GROUPS & (counts.shape[1] - 1)
                # A feature of a tag is kept however rare it is.
                counts[0, slot] += (counts[1, slot] != row + 1) * (100 if key % GROUPS == TAG >> 6 else 1)
                counts[1, slot] = row + 1
            if step and actions[row, step - 1] == END:
                break
            _see_step(batch, row, actions[row], step, i, j, scratch)
            i, j = _act(batch.words[row], scratch.written, actions[row, step], i, j)


@_outer
def train(
    weights: NetworkWeights,
    batch: Minibatch,
    actions: Letters,
    ease: NDArray[np.uint8],
    rows: Integers,
    scratch: Scratch,
) -> None:
    """Learn from the rows in turn. Each time running that a step is right halves how often it is looked at."""
    for row in rows:
        word = batch.words[row]
        for unit in range(WIDTH):
            scratch.word_gradient[unit] = 0
        _see_word(batch, row, scratch.keys)
        word_count = _embed(weights, scratch, _long(0), scratch.word_sum)
        i = j = _long(0)
        for step in range(actions.shape[1]):
            action = actions[row, step]
            if _chance(scratch.random) * (1 << ease[row, step]) < 1:
                _see_step(batch, row, actions[row], step, i, j, scratch)
                step_count = _embed(weights, scratch, _long(1), scratch.units[:WIDTH])
                firing = _predict(weights, scratch, word[i])
                ease[row, step] = min(ease[row, step] + 1, 4) if scratch.scores[action] > 0.995 else 0
                if not ease[row, step]:
                    _correct(weights, scratch, word[i], action, firing)
                    _descend(weights.embeddings, scratch.rows[1], scratch.rates[1], step_count, scratch.gradients)
            if action == END:
                break
            i, j = _act(word, scratch.written, action, i, j)
        _descend(weights.embeddings, scratch.rows[0], scratch.rates[0], word_count, scratch.word_gradient)


@_outer
def search(
    weights: NetworkWeights,
    batch: Minibatch,
    floor: float,
    scratch: Scratch,
    turnings: Floats,
    paths: Letters,
    probabilities: Floats,
) -> None:
    """For each word follow the likeliest actions to the end, then again from the likeliest turning not yet taken.

    A turning is a probability, a path, a step and an action. A path that falls below `floor` times the best, or does
    not end, keeps the probability zero.
    """
    scores, size = scratch.scores, scratch.actions
    for row in range(len(batch.words)):
        word, best, count = batch.words[row], 0.0, 1
        _see_word(batch, row, scratch.keys)
        _embed(weights, scratch, _long(0), scratch.word_sum)
        turnings[0, 0], turnings[0, 1], turnings[0, 2], turnings[0, 3] = 1, 0, -1, 0
        for path in range(paths.shape[1]):
            taken = turnings[0]
            for other in range(count):
                if turnings[other, 0] > taken[0]:
                    taken = turnings[other]
            probability, actions, i, j = taken[0], paths[row, path], _long(0), _long(0)
            taken[0] = 0
            for step in range(paths.shape[2] - batch.words.shape[1] + batch.lengths[row]):
                if probability <= floor * best or i > batch.lengths[row]:  # only absurd weights read past the end
                    break
                action = paths[row, int(taken[1]), step] if step < taken[2] else int(taken[3])
                if step > taken[2]:
                    _see_step(batch, row, actions, step, i, j, scratch)
                    _embed(weights, scratch, _long(1), scratch.units[:WIDTH])
                    _predict(weights, scratch, word[i])
                    for other in range(size):
                        action = other if scores[other] > scores[action] else action
                    for other in range(size):
                        if other != action and scores[other] > floor and count < len(turnings):
                            turnings[count, 0], turnings[count, 1] = probability * scores[other], path
                            turnings[count, 2], turnings[count, 3] = step, other
                            count += 1
                    probability *= scores[action]
                actions[step] = action
                if action == END:
                    probabilities[row, path], best = probability, max(best, probability)
                    break
                i, j = _act(word, scratch.written, actions[step], i, j)
