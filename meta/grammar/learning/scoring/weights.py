"""The tuned numbers of the description length and of the search for its minimum. This file holds data only.

`python -m tests.tuning` scores, fits and ablates them on the development languages. Costs are in nats, unless stated.
"""

import math
from typing import Any

# The prior

FEATURES = {
    # For each nonterminal, one of four.
    "PHRASE": (1.0, 0.7),
    "CLASS": (1.0, 0.45),  # of single words
    "LIST": (3.3, 0.0),  # nothing but `X | L ',' X` or `X | L X`
    "CHAIN": (3.3, 1.35),  # the same with an operator
    # For `A -> B`, where A is no list.
    "LEVEL": (0.0, 0.65),  # A's other rules only make longer phrases, which a small sample may lack anywhere
    "INNER_USE": (0.0, 1.45),  # B is used where A could be
    # For each rule, one of seven.
    "RULE": (1.0, 0.55),
    "UNIT": (1.0, 0.15),
    "MEMBER": (1.0, 0.2),  # a single word
    "JOIN": (3.0, 1.6),  # `A -> A op A` among other rules
    "OPTION": (1.35, 0.25),  # a sibling with a part put in, which alone is paid for
    "COMBINATION": (3.0, 0.55),  # two options at once
    "COUNTED": (4.0, 3.0),  # a sibling with a part once more: people write lists, and seldom "once or twice"
    "SIBLINGS": (0.5, 0.4),  # for each nat that it takes to say which sibling an option varies
    # For each symbol that is paid for.
    "MENTION": (1.1, 0.35),
    "BRACKET": (1.1, 0.05),
    "THIN": (0.0, 0.35),  # one example uses its rule; with n, divided by n squared
    # What people seldom write.
    "UNBALANCED": (2.0, 1.75),  # half a pair of brackets
    "DANGLING": (0.0, 0.85),  # a rule ends in a word that no phrase is seen to end in
    "STRAY_SEPARATOR": (0.0, 1.35),  # a comma outside a list; any that opens a rule, or joins a symbol that nests
    "SUFFIX": (0.0, 0.7),  # `A -> A x`
    "HIDDEN_SUFFIX": (0.0, 1.5),  # the same by way of another symbol
}
"""What each feature of a grammar costs, in symbols: by the plain prior, and by the fitted one.

The fitted prior makes the true language the shortest of the hypotheses found, as often as can be. The plain one about
counts symbols. It rewards each step away from a list of examples more evenly, so some attempts grow by it.
"""

SYMBOL_COST = 2.3
"""The most that a symbol costs: however many words there are, a rule chooses among few nonterminals."""
SYMBOL_COST_WITH_NEGATIVES = 3.2
"""In a small sample whose negatives keep the language in bounds."""
PRIOR_WEIGHT = 1.05
PRIOR_WEIGHT_WITH_NOISE = 1.6
"""A wrong label must not be cheap to build into the grammar."""
TYPED_SAMPLE = 50
"""Fewer examples than this were probably chosen by a person, so that what they lack tells less."""
TYPED_VOCABULARY = 10
"""That holds in full from so many words on."""
SMALL_SAMPLE = 100, 300
"""Between these numbers of positives, a sample ceases to be small."""

# Evidence from absence

MISSING_LENGTHS = 2.0
"""The weight of the cost of lengths that the grammar allows and no example has."""
MISSING_SENTENCES = 10.0
"""The most that the short sentences of one length cost, which the grammar allows and the sample lacks."""
RARE_RULE = 0.008
"""In measuring overgeneration, a rule is tried as if at least this share of the examples used it."""

# Wrong labels

WRONG_POSITIVE = 7.5
"""For saying that a positive's label is wrong, and how it differs from a sentence."""
WRONG_NEGATIVE = 1.5
"""It is little, because a sentence is a likelier thing to write down than a string that just misses being one."""
WRONG_NEGATIVE_SURPRISE = 8.0
"""The most that is added if the grammar finds that negative unlikely."""
NOISE_MARGIN = 1.5
"""The search may doubt so many times the labels that the run allows for."""
WRONG_ALIKE = 3
"""A rule that more examples use is never put down to noise."""
CLASS_NOISE = 0.03
"""The share of negatives that word classes may turn into sentences."""

# Comparing two hypotheses

FINEST_EVIDENCE = 4.0
"""Smaller differences are not worth the trials that measuring them would take."""
DECISIVE_SAVING = 0.25
"""A hypothesis that saves this share of the examples' cost is better, whatever the cause."""
COMPARABLE = 0.5
"""For each example. Hypotheses that overgenerate by more than this share too little to be compared by it."""

# The descent

BREADTH = 25
FINAL_BREADTH = 40
"""How many moves of each kind are tried at a time: while examples come in, and once all have."""
LEAST_GAIN = 0.05
NARROWING_MARGIN = 15.0
"""A narrowing that seems to lose less than this is measured more carefully."""

# Attempts

SETTINGS: dict[str, list[Any]] = {
    "prior_weight": [0.7, 1.0, 1.0, 1.4, 2.0],
    "unbalanced": [-1.0, 1.0, 4.0, 4.0],
    "plain": [0.0, 0.5, 1.0],
    "batch": [3, 6, 12, 24],
    "ngram_evidence": [3, 4, 6, 8, math.inf],
    "ngram_share": [0.1, 0.15, 0.25],
    "class_evidence": [0, 2, 3, 5, 5, 8],
    "class_odds": [1, 3, 6, 10],
}
"""An attempt draws each of its `MergingSettings` from these."""
FORGETFUL = 0.7
"""The probability of that setting."""
FIRST_SETTINGS: tuple[dict[str, Any], ...] = (
    {"prior_weight": 1.0, "unbalanced": 1.0, "batch": 12, "ngram_evidence": 6, "class_evidence": 5, "class_odds": 8},
    {"prior_weight": 1.8, "unbalanced": 4.0, "batch": 5, "ngram_evidence": 4, "class_evidence": 3, "class_odds": 1},
)
"""Those of the first two attempts."""

PERTURBATIONS = {
    "forget_rare_rules": (0.4, 0.0),
    "forget_word": (0.7, 0.15),
    "forget_rules": (1.2, 0.2),
    "forget_misfit": (3.5, 3.5),
    "split_symbol": (0.8, 1.2),
    "split_in_two": (1.0, 0.5),
    "split_below": (2.5, 2.5),
    "dissolve_symbols": (2.5, 2.5),
    "write_out": (3.5, 3.5),
    "force_moves": (2.0, 1.5),
    "shift_symbols": (0.7, 0.7),
}
"""The odds of each for a small hypothesis, and for a large one, where much forgotten is slowly relearned."""
PERTURBATIONS_IN_A_ROW = 3
LARGE = 170
"""A hypothesis with more symbols has several parts that can be improved apart."""
HOPELESS = 40.0, 0.02
"""A perturbed hypothesis is given up if it is longer than its parent by these nats and this share."""
FIRST_CEILING = 60, 15, 1.5
"""Before any result, an attempt is given up at this size, plus that for each word, times the last for each round."""
CEILING = 60, 1.4
"""Afterwards, at this size plus that multiple of the best."""

# Stopping

PATIENCE = 5, 5, 2, 1
"""The rounds to wait for a gain, by how many restarts have reached the best language."""
PATIENCE_WITHOUT_STRUCTURE = 10
"""If the best hypothesis saves less than `LEAST_SAVING` an example over words in any order, in a sample of at least
`ENOUGH_FOR_STRUCTURE` positives."""
LEAST_SAVING = 0.5
ENOUGH_FOR_STRUCTURE = 25
RESTARTS_WITHOUT_NEGATIVES = 3
"""So many more must agree without negatives, since they then readily agree on a language that is too wide."""
USUAL_SIZE = 110
"""The wait grows in proportion for a hypothesis with more symbols."""
USUAL_COMPRESSION = 30
"""And up to twice, if the sample has fewer tokens than this for each symbol."""
NOTABLE_GAIN = 2.0
NOTABLE_GAIN_ON_A_PART = 10.0
"""A smaller gain is no reason to search on. On a part of the sample, the rest would undo most small ones."""

# Raw text

KEYWORD = 2.0
"""What a keyword costs besides its spelling."""
NAMES_SIDE_BY_SIDE = 0.02
"""How much less likely than by chance a class is to follow itself, until that has been seen."""
COINCIDENCE = 0.005
"""A place in a rule gets a narrower pattern than its class if chance would keep to that less often than this."""
USES_OF_A_LISTED_VALUE = 4
"""A few values that recur so often, such as status codes, are taken to be all that there are."""
OPERATOR_GRAMMAR = {
    "VALUE": 8.0,
    "KEYWORD": 9.0,
    "SIGN": 9.0,
    "GROUP": 6.0,
    "TAG": 6.0,
    "ELEMENT": 0.0,
    "A_HOLE": 0.5,
    "A_RULE": 2.0,
    "VALUE_AS_OPERATOR": 1000.0,
    "GROUP_AS_OPERATOR": 5.0,
    "LONE_SIGN": 5.0,
    "LONE_KEYWORD": 3.0,
    "JUXTAPOSITION": 3.0,
    "PREFIX_SIGN": 4.0,
    "SUFFIX_SIGN": 3.0,
    "SUFFIX_KEYWORD": 8.0,
    "SUFFIX_GROUP": 6.0,
    "SEPARATOR": -1.0,  # in place of the rule and its holes, for a list within brackets
    "HOLE_NOVELTY": 1.5,
    "SORT_NOVELTY": 1.5,
}
"""What a rule costs for each word of a kind, each hole, and each oddity; and the two concentrations."""
STEPS_A_WORD = 300
HEAT = 3.0, 0.002, 0.7
"""Annealing starts at the first plus the second for each token, and ends at the third."""
RESTARTS = 8
"""Annealing ends after so many restarts without a gain, or once half as many have reached the best."""
SORT = 2.0
SHARED_RULE = 2.0
"""What joining two sorts saves: for the sort, and for each rule that both have."""
ITEMS_OF_A_LIST = 8.0
"""What it saves besides, if they have items of the same list."""
MARKUP = 3.0
"""What it saves besides, if they are the insides of tags or of elements."""
TRUST_IN_THE_TOP = (5, 20), (0.15, 1.0)
"""By the examples' mean length in tokens, how much a rule at the top of one counts. Absence counts by its root."""
KEY = 4.0
"""What it costs besides, if one of them looks like a key."""
RARE_OPERAND = 1.5
"""An operand that a sort lacks is allowed in it, if it was expected there fewer times than this."""
HABIT = 8
"""What is seen so often, and never otherwise, is taken for a rule."""
