"""Whether two texts are versions of one chapter."""

_PIECE = 12


def alike(first: list[str], second: list[str], share: float) -> bool:
    """Whether that share of the shorter text is in the longer, however either is spaced or broken into lines."""
    shorter, longer = sorted(("".join("".join(lines).split()) for lines in (first, second)), key=len)
    step = max(_PIECE, len(shorter) // 100)
    pieces = [shorter[start : start + _PIECE] for start in range(0, len(shorter), step)]
    return bool(pieces) and sum(piece in longer for piece in pieces) >= share * len(pieces)
