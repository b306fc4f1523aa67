"""The thesis's claims, in the order of its figures."""

from boltzscape.claims import inference, landscape
from boltzscape.claims.claim import Claim


def _place(claim: Claim) -> tuple[str, int]:
    chapter, number = claim.figure.split(".")
    return chapter, int(number)


_NAMES = vars(inference) | vars(landscape)
CLAIMS = sorted((each for each in _NAMES.values() if isinstance(each, Claim)), key=_place)
