"""Platt scaling, which makes an overconfident network's scores mean what they say."""

from dataclasses import dataclass
from math import log

from scipy.special import expit, logit

from ..annotations import Event
from ..errors import EventxError


@dataclass(frozen=True)
class Calibration:
    """logit(score) = slope * logit(network's probability) + shift + doubt * log(events' scores).

    A link or a fill is right only if its events are, which the last term allows for.
    """

    slope: float
    shift: float
    doubt: float = 0.0

    @classmethod
    def of(cls, setting: list[float]) -> "Calibration":
        if len(setting) not in (2, 3) or setting[0] <= 0 or min(setting[2:], default=0) < 0:
            raise EventxError(
                "calibration must be [slope, shift] or [slope, shift, doubt], with a slope above 0 "
                f"and no doubt below 0: {setting}"
            )
        return cls(*setting)

    def score(self, probability: float, *events: Event) -> float:
        unsure = sum(log(max(e.score, 1e-3)) for e in events if e.score is not None)
        return float(
            expit(self.slope * logit(min(probability, 1)) + self.shift + self.doubt * unsure)
        )

    def probability(self, score: float) -> float:
        """The least that can give the score. A threshold that none reaches, or all do, stays so."""
        return float(expit((logit(score) - self.shift) / self.slope)) if 0 < score < 1 else score
