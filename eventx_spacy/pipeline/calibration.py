"""Platt scaling, which makes an overconfident network's scores mean what they say."""

from dataclasses import dataclass

from scipy.special import expit, logit

from ..errors import EventxError


@dataclass(frozen=True)
class Calibration:
    """logit(score) = slope * logit(the network's probability) + shift."""

    slope: float
    shift: float

    @classmethod
    def of(cls, setting: list[float]) -> "Calibration":
        if len(setting) != 2 or setting[0] <= 0:
            raise EventxError(
                f"calibration must be [slope, shift], with a slope above 0: {setting}"
            )
        return cls(*setting)

    def score(self, probability: float) -> float:
        return float(expit(self.slope * logit(probability) + self.shift))

    def probability(self, score: float) -> float:
        """The inverse. A threshold that no score can reach, or that all do, stays so."""
        return float(expit((logit(score) - self.shift) / self.slope)) if 0 < score < 1 else score
