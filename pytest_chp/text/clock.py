"""What a time of day, as written, may mean."""


def clock_readings(
    hour: str, minute: str | None, half: str | None, *, is_24_hour: bool = False
) -> tuple[int, ...]:
    """In minutes since midnight. `half` is "a" or "p". A bare "5:35" may be in either half of the day."""
    written = int(hour)
    if half:
        hours = [written % 12 + 12 * (half.lower() == "p")]
    elif is_24_hour or hour.startswith("0") or written > 12:
        hours = [written]
    else:
        hours = [written % 12, written % 12 + 12]
    return tuple(60 * each + int(minute or 0) for each in hours)
