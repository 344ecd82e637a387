"""The spaCy components. Importing this registers their factories and architectures."""

from .. import scoring
from .argument_filler import ArgumentFiller
from .causal_tagger import CausalTagger
from .cnn_syntax import CharacterParser, CharacterTagger
from .coreference import Coreference
from .defined import DefinedArguments, DefinedTriggers
from .ltp import LtpSyntax
from .record_decoder import RecordDecoder
from .syntax import Parser, Tagger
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
    "DefinedArguments",
    "DefinedTriggers",
    "LtpSyntax",
    "Parser",
    "RecordDecoder",
    "TableTagger",
    "Tagger",
    "TemporalLinker",
    "TriggerTagger",
    "scoring",
    "set_values",
]
