"""The kinds of link between events, and the family to which each belongs."""

CAUSES, BEFORE, SIMULTANEOUS, SAME = "CAUSES", "BEFORE", "SIMULTANEOUS", "SAME"
CAUSAL, TEMPORAL, SAMENESS, OTHER = "causal", "temporal", "sameness", "other"

# TimeML's relations, and the coarser ones that corpora derive from them.
_TEMPORAL_KINDS = (
    f"{BEFORE} {SIMULTANEOUS} AFTER IBEFORE IAFTER INCLUDES IS_INCLUDED DURING DURING_INV BEGINS "
    "BEGUN_BY ENDS ENDED_BY IDENTITY OVERLAP CONTAINS EQUAL VAGUE"
)
_FAMILIES = {CAUSES: CAUSAL, SAME: SAMENESS} | dict.fromkeys(_TEMPORAL_KINDS.split(), TEMPORAL)


def family_of(kind: str) -> str:
    return _FAMILIES.get(kind, OTHER)
