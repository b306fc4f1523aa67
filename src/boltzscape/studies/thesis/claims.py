"""The thesis's claims, in the order of its figures."""

from boltzscape.studies.claim import Claim
from boltzscape.studies.thesis import claims_inference, claims_landscape


def _place(claim: Claim) -> tuple[str, int]:
    chapter, number = claim.figure.split(".")
    return chapter, int(number)


_NAMES = vars(claims_inference) | vars(claims_landscape)
CLAIMS = sorted((each for each in _NAMES.values() if isinstance(each, Claim)), key=_place)
