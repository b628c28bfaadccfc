"""What each piece of evidence is worth, in log odds that a candidate is the entity meant.

Most weights are a regularised maximum-likelihood fit to half of the T2D tables, with and without typing
errors. Those for what T2D hardly shows (case, other names, prefixes, services, prose, context, small graphs)
are set by judgement.
"""

NAME_WEIGHTS = {
    # Which name matched
    "alternative": -1.0,
    "foreign": -1.2,
    "service_rank": -0.8,
    # What had to be overlooked
    "other_case": -0.7,
    "not_verbatim": -1.0,
    "name_qualifier": -1.3,
    "cell_qualifier": -0.9,
    "part_of_cell": -1.8,
    "reordered": -1.0,
    "lone_number": -1.6,
    "other_number": -4.9,
    "inexact": -1.0,
    "loose_in_prose": -3.0,
    # Typing errors
    "misspelt": -0.9,
    "edit_share": -8.5,
    "second_edit": -1.9,
    # Words that only one side has
    "partial": -1.3,
    "prefix": 1.3,
    "loose_words": -0.3,
    "cell_unmatched": -4.2,
    "name_unmatched": -3.4,
    "both_unmatched": -2.5,
    "little_shared": -1.3,
    "same_ends": 1.0,
    "one_word_cell": 1.2,
    "one_word_name": -1.8,
    "unrelated": -20.0,
}

COLUMN_WEIGHTS = {
    "type_lacking": 0.8,
    "type_unknown": 0.3,
    "type_shared": 2.7,
    "role_lacking": 0.5,
    "role_shared": 2.0,
    "typical_near": 0.4,
    "habit": 0.5,
    "few_names": 1.5,
    "taken": -5.0,
}

AGREEMENT = 12.0
"""A context cell is the name's own qualifier. That outweighs any fame in choosing among namesakes,"""
AGREEMENT_IN_PRESENCE = 0.25
"""but only this share of it counts for there being a match at all: context must not excuse an unlike name."""
STATED, AT_ONE_REMOVE = 0.7, 0.35
"""The share of that for agreeing with a literal, class or neighbour, and with a neighbour's neighbour."""
OTHER_QUALIFIER = -3.0
"""The cell says "Springfield, Ohio", and the name says "Springfield, Illinois"."""

FAME_IN_CHOICE = 0.6
"""Fame tells much about which namesake is meant,"""
FAME_IN_PRESENCE = 0.1
"""and little about whether any is."""
FAME_IN_PARTIAL = 0.1
PRESENCE = 3.2
"""The log odds that a name which equals the cell is the entity, when nothing else is known."""
