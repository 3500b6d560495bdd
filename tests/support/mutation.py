"""Hypothesis strategies that damage a valid packet."""

import copy

from hypothesis import strategies as st

_EDGES = [None, True, False, 0, -1, 1.5, 2**63, 10**400, 1e308, "", " ", "0", "\ud800", "\0", "x" * 600]
json_values = st.recursive(
    st.sampled_from(_EDGES) | st.integers(-5, 200) | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=6), inner, max_size=3),
    max_leaves=4,
)


def _places(holder):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from _places(holder[key])


@st.composite
def mutations(draw, valid_json):
    """A copy of parsed JSON with one to three values replaced, dropped, repeated, moved or cut short."""
    packet = copy.deepcopy(valid_json)
    for _ in range(draw(st.integers(1, 3))):
        places = list(_places(packet))
        if not places:
            break
        place = st.integers(0, len(places) - 1).map(places.__getitem__)
        holder, key = draw(place)
        kind = draw(st.sampled_from(["replace", "drop", "repeat", "move", "cut"]))
        if kind == "drop":
            del holder[key]
        elif kind == "repeat" and isinstance(holder, list):
            holder.append(copy.deepcopy(holder[key]))
        elif kind == "repeat":
            holder[draw(st.text(max_size=6))] = copy.deepcopy(holder[key])
        elif kind == "move":
            other, name = draw(place)
            holder[key] = copy.deepcopy(other[name])
        elif kind == "cut" and isinstance(holder[key], str | list):
            holder[key] = holder[key][: len(holder[key]) // 2]
        else:
            holder[key] = draw(json_values)
    return packet
