"""Features of the words: how much of a claim the evidence covers, and where it says something else."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from pytest_chp.claims.estimators.classifier import lexicon
from pytest_chp.claims.estimators.classifier.reading import Reading, Word
from pytest_chp.text.patterns import lazy_pattern

Features = dict[str, float]
_LONG_WORD = 7
_CONDITION = lazy_pattern(
    r"\b(?:if|unless|except|provided that|only when"
    r"|(?:within|at least|at most|up to|over|above|under|below|than|after|before) \W?(?!\d{4}\b)\d+)\b",
    re.I,
)


def wording_features(claim: Reading, evidence: Sequence[Reading]) -> tuple[Features, int]:
    """The features, and the place of the passage that comes closest to the claim."""
    words = list(dict.fromkeys(claim.content))
    held = [{word for word in words if passage.has(word)} for passage in evidence]
    # A word that every passage has names the topic, and says little about which one bears on the claim.
    weight = {word: max(1, sum(word in found for found in held)) ** -0.5 for word in words}
    ranked = sorted(
        range(len(evidence)), key=lambda n: -sum(weight[word] for word in words if word in held[n])
    )
    closest = evidence[ranked[0]]
    found = set().union(*held)
    missing = [word for word in words if word not in found]
    second = max((len(held[ranked[0]] | other) for other in held), default=0)
    specific = [word for word in words if weight[word] > 0.5]
    features = {
        "covered": len(found) / len(words),
        "covered_by_one": len(held[ranked[0]]) / len(words),
        "covered_by_two": second / len(words),
        "covered_weighted": sum(weight[word] for word in words if word in found) / sum(weight.values()),
        "covered_specific": (sum(word in found for word in specific) + 0.25) / (len(specific) + 0.5),
        **_coverage(claim, evidence, found, missing),
        **_substitutions(claim, [evidence[n] for n in ranked[:2]], missing),
        **_polarity(claim, closest, evidence, missing),
        **_qualifiers(claim, closest, evidence, missing),
    }
    return features, ranked[0]


def _coverage(claim: Reading, evidence: Sequence[Reading], found: set[Word], missing: list[Word]) -> Features:
    def share(words: list[Word]) -> float:
        return (sum(word in found for word in words) + 0.5) / (len(words) + 0.5)

    content = claim.content
    opening = next((n for n, word in enumerate(content) if word.kind != "name"), 1)
    subject, predicate = content[:opening], content[opening:]
    pairs = {(a.stem, b.stem) for a, b in pairwise(content)}
    seen = {(a.stem, b.stem) for passage in evidence for a, b in pairwise(passage.content)}
    gaps = [len(list(run)) for there, run in groupby(content, found.__contains__) if not there]
    names = [(a.stem, b.stem) for a, b in pairwise(claim.words) if a.kind == b.kind == "name"]
    return {
        "covered_subject": share(subject),
        "covered_predicate": share(predicate),
        "covered_names": share([word for word in predicate if word.kind == "name"]),
        "covered_plain": share([word for word in content if word.kind == "plain"]),
        "covered_long": share([word for word in content if len(word.text) >= _LONG_WORD]),
        "covered_pairs": (len(pairs & seen) + 0.5) / (len(pairs) + 1),
        "covered_last": content[-1] in found,
        "missing": min(len(missing), 8),
        "missing_none": not missing,
        "missing_names": min(3, sum(word.kind == "name" and word not in found for word in predicate)),
        "missing_plain": min(6, sum(word.kind == "plain" for word in missing)),
        "missing_digits": min(2, sum(word.kind == "number" for word in missing)),
        "missing_run": min(5, max(gaps, default=0)),
        "missing_name_part": any(
            a.kind == b.kind == "name" and (a in found) != (b in found) for a, b in pairwise(claim.words[1:])
        ),
        "missing_full_names": min(2, sum(pair not in seen for pair in names)),
    }


def _substitutions(claim: Reading, closest: Sequence[Reading], missing: list[Word]) -> Features:
    """Where the evidence has a word of its own between the neighbours of one that it lacks."""
    swapped = dict.fromkeys(("name", "number", "plain"), 0)
    for ours, theirs in [(claim.words, p.words) for p in closest] + [(claim.content, closest[0].content)]:
        wanted = _slots(ours, set(missing))
        if not wanted:
            break
        own = {word for word in theirs if word.kind != "function" and word.stem not in claim.stems}
        for kind, before, after in _slots(theirs, own):
            for our_kind, our_before, our_after in wanted:
                if kind == our_kind:
                    agreed = _agreement(before, our_before) + _agreement(after, our_after)
                    swapped[kind] = max(swapped[kind], agreed)
    stems = closest[0].stems - claim.stems
    return {
        **{f"swapped_{kind}": min(agreed, 4) for kind, agreed in swapped.items()},
        "swapped_rival": any(not stems.isdisjoint(lexicon.RIVALS.get(word.stem, ())) for word in missing),
    }


def _slots(words: list[Word], chosen: set[Word]) -> list[tuple[str, list[Word], list[Word]]]:
    """Each run of chosen words of one kind, with its two neighbours on each side, nearest first."""
    slots, start = [], 0
    for kind, run in groupby(words, lambda word: word.kind if word in chosen else None):
        end = start + len(list(run))
        if kind:
            slots.append((kind, words[max(0, start - 2) : start][::-1], words[end : end + 2]))
        start = end
    return slots


def _agreement(ours: list[Word], theirs: list[Word]) -> int:
    agreed = 0
    for a, b in zip(ours, theirs, strict=False):
        if a.stem != b.stem:
            break
        agreed += 1 if a.kind == "function" else 2
    return agreed


def _polarity(claim: Reading, closest: Reading, evidence: Sequence[Reading], missing: list[Word]) -> Features:
    shared = {word.stem for word in claim.content if word.kind != "name"} & closest.stems
    denies, is_denied = bool(claim.negated), bool(closest.negated & claim.stems)
    is_denied |= denies and any(passage.negated & claim.negated for passage in evidence)
    opposed = _has_an_opposite(claim, closest)
    clash = (denies != is_denied) != opposed
    # "Not refundable" does not clash with "refundable within 30 days": it applies the rule.
    applies_rule = bool(_CONDITION.search(closest.text)) and not _CONDITION.search(claim.text)
    against = {
        "polarity_clash": clash,
        "polarity_clash_covered": clash and len(missing) <= 1 + opposed,
        "denies_the_stated": bool((claim.negated & shared) - closest.negated),
        "denies_word_for_word": all((clash, denies, not missing, claim.negated <= closest.stems)),
        "denies_alone": denies and not any(p.negated & claim.stems for p in evidence),
        "states_the_denied": is_denied and not denies,
        "opposed": opposed and denies == is_denied,
    }
    return {
        "applies_rule": clash and applies_rule,
        "negative": denies and not (is_denied or opposed),
        "polarity_agrees": (denies or is_denied) and not clash,
        "denial_nearby": bool(closest.negated) and not denies,
        **(dict.fromkeys(against, False) if applies_rule else against),
    }


def _has_an_opposite(claim: Reading, closest: Reading) -> bool:
    return any(
        not _opposites(word.stem).isdisjoint(closest.stems - claim.stems)
        for word in claim.words
        if word.stem not in closest.stems and word.kind != "name"
    )


def _opposites(stem: str) -> set[str]:
    opposites = set(lexicon.OPPOSITES.get(stem, ()))
    if len(stem) >= 4:
        for prefix in lexicon.NEGATIVE_PREFIXES:
            opposites.add(prefix + stem)
            if stem.startswith(prefix) and len(stem) - len(prefix) >= 4:
                opposites.add(stem.removeprefix(prefix))
    return opposites


def _qualifiers(
    claim: Reading, closest: Reading, evidence: Sequence[Reading], missing: list[Word]
) -> Features:
    added = claim.spellings.difference(*(passage.spellings for passage in evidence))
    dropped = closest.spellings - claim.spellings
    exclusive = bool(claim.spellings & lexicon.EXCLUSIVES), bool(closest.spellings & lexicon.EXCLUSIVES)
    return {
        "adds_exclusive": exclusive == (True, False),
        "breaks_exclusive": exclusive == (False, True) and bool(missing),
        "adds_universal": bool(added & lexicon.UNIVERSALS),
        "adds_extreme": bool(added & lexicon.EXTREMES),
        "adds_judgement": bool(added & lexicon.JUDGEMENTS),
        "adds_comparison": bool(added & lexicon.COMPARISONS),
        "adds_hedge": bool(added & lexicon.HEDGES),
        "drops_hedge": bool(dropped & lexicon.HEDGES),
    }
