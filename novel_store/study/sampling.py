"""Which chapters a sample reads."""


def spread(total: int, count: int, read: list[int]) -> list[int]:
    """Evenly from the first chapter to the last. One that has been read stands in for the place that it is nearest."""
    if count >= total:
        return list(range(1, total + 1))
    step = (total - 1) / max(1, count - 1)
    places = [1 + step * at for at in range(count)]
    chosen = [round(place) for place in places]
    nearest: dict[int, int] = {}
    for number in read:
        at = min(count - 1, round((number - 1) / step))
        if at not in nearest or abs(number - places[at]) < abs(nearest[at] - places[at]):
            nearest[at] = number
    return sorted({nearest.get(at, number) for at, number in enumerate(chosen)})
