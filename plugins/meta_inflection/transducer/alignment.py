"""The actions that turn each training word into its target, chosen so that the whole table is explained simply.

Longest common subsequences match stray letters of a stem with letters of an affix. So a small model of the actions is
fitted by Viterbi EM, starting from costs that favour long copies.
"""

import numpy as np
from numpy.typing import NDArray

from meta.core.kernels import kernel
from meta_inflection.transducer.spelling import COPY, DELETE, END

_INSERT = 3
_KINDS = 4
_LETTER_CLASSES = 128
"""Letters beyond this many share statistics, which bounds the tables for scripts with thousands."""
_NEAR_END = 5
_ROUNDS = 6


def align(sources: NDArray[np.int32], targets: NDArray[np.int32], gap_cost: float) -> NDArray[np.int32]:
    """A row of actions for each pair. Between two copies, deletions come before insertions."""
    # moves[last kind of action, letters left, next letter, kind]; letters[inserting already, letter before, letter]
    moves = np.zeros((_KINDS, _NEAR_END + 1, _LETTER_CLASSES, _KINDS))
    letters = np.zeros((2, _LETTER_CLASSES, _LETTER_CLASSES))
    move_costs, letter_costs = moves.copy(), letters + 0.5
    move_costs[..., DELETE] = 0.5
    move_costs[[END, COPY], :, :, DELETE:] += gap_cost
    actions = np.zeros((len(sources), sources.shape[1] + targets.shape[1]), dtype=np.int32)
    costs = np.zeros((sources.shape[1], targets.shape[1], _KINDS))
    came_from = np.zeros(costs.shape, dtype=np.int8)
    lengths = np.count_nonzero(sources, axis=1), np.count_nonzero(targets, axis=1)
    for _ in range(_ROUNDS):
        moves[:], letters[:], actions[:] = 0, 0, END
        _align(sources, targets, *lengths, move_costs, letter_costs, costs, came_from, actions, moves, letters)
        overall = _smoothed(moves.sum(axis=(1, 2), keepdims=True), 1 / _KINDS, 1)
        move_costs = -np.log(_smoothed(moves, _smoothed(moves.sum(axis=2, keepdims=True), overall, 5), 10))
        overall = _smoothed(letters.sum(axis=(0, 1), keepdims=True), 1 / _LETTER_CLASSES, 5)
        letter_costs = -np.log(_smoothed(letters, overall, 10))
    return actions


def _smoothed(counts: NDArray[np.float64], prior: NDArray[np.float64] | float, weight: float) -> NDArray[np.float64]:
    shares: NDArray[np.float64] = (counts + weight * prior) / (counts.sum(axis=-1, keepdims=True) + weight)
    return shares


@kernel(_nrt=False)
def _align(
    sources: NDArray[np.int32],
    targets: NDArray[np.int32],
    source_lengths: NDArray[np.intp],
    target_lengths: NDArray[np.intp],
    move_costs: NDArray[np.float64],
    letter_costs: NDArray[np.float64],
    costs: NDArray[np.float64],
    best_kinds: NDArray[np.int8],
    actions: NDArray[np.int32],
    moves: NDArray[np.float64],
    letters: NDArray[np.float64],
) -> None:
    """Find the cheapest actions of every pair and count them. `costs` holds what finishing from each state costs."""
    for row in range(len(sources)):
        source, target, n, m = sources[row], targets[row], source_lengths[row], target_lengths[row]
        for i in range(n, -1, -1):
            left, letter = min(n - i, _NEAR_END), source[i] % _LETTER_CLASSES
            for j in range(m, -1, -1):
                for last in range(_KINDS):
                    price = move_costs[last, left, letter]
                    best, kind = (price[END] if i == n and j == m else np.inf), END
                    if i < n and source[i] == target[j]:
                        best, kind = price[COPY] + costs[i + 1, j + 1, COPY], COPY
                    if i < n and last != _INSERT and price[DELETE] + costs[i + 1, j, DELETE] < best - 1e-9:
                        best, kind = price[DELETE] + costs[i + 1, j, DELETE], DELETE
                    if j < m:
                        before = (target[j - 1] if last == _INSERT else source[i - 1]) % _LETTER_CLASSES
                        cost = price[_INSERT] + letter_costs[int(last == _INSERT), before, target[j] % _LETTER_CLASSES]
                        if cost + costs[i, j + 1, _INSERT] < best - 1e-9:
                            best, kind = cost + costs[i, j + 1, _INSERT], _INSERT
                    costs[i, j, last], best_kinds[i, j, last] = best, kind
        i = j = 0
        last = END
        for step in range(n + m + 1):
            kind = best_kinds[i, j, last]
            moves[last, min(n - i, _NEAR_END), source[i] % _LETTER_CLASSES, kind] += 1
            actions[row, step] = target[j] if kind == _INSERT else kind
            if kind == END:
                break
            if kind == _INSERT:
                before = (target[j - 1] if last == _INSERT else source[i - 1]) % _LETTER_CLASSES
                letters[int(last == _INSERT), before, target[j] % _LETTER_CLASSES] += 1
            i += kind != _INSERT
            j += kind != DELETE
            last = kind
