"""The spaCy components. Importing this registers their factories and architectures."""

from .. import scoring
from .argument_filler import ArgumentFiller
from .causal_tagger import CausalTagger
from .coreference import Coreference
from .ltp import LtpSyntax
from .record_decoder import RecordDecoder
from .syntax import CharacterParser, CharacterTagger
from .table_tagger import TableTagger
from .temporal_linker import TemporalLinker
from .trigger_tagger import TriggerTagger
from .values import set_values

__all__ = [
    "ArgumentFiller",
    "CausalTagger",
    "CharacterParser",
    "CharacterTagger",
    "Coreference",
    "LtpSyntax",
    "RecordDecoder",
    "TableTagger",
    "TemporalLinker",
    "TriggerTagger",
    "scoring",
    "set_values",
]
