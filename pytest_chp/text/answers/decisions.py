"""Work out which decision a wordy answer takes, from all the decisions that it mentions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from pytest_chp.text.answers.clauses import Clause, Role
from pytest_chp.text.answers.decision_words import Vocabulary
from pytest_chp.text.answers.mentions import Mention, Weight, mentions_in
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import NEGATORS, content_stems, stem, word_set


@dataclass(frozen=True, slots=True)
class Decision:
    """The label chosen and those ruled out. With neither, the answer hedges or contradicts itself."""

    chosen: str | None
    excluded: frozenset[str]
    source: Mention

    @property
    def unclear(self) -> bool:
        return self.chosen is None and not self.excluded


_SUBJECTS = word_set("i we it you the this they he she")
# "We cannot, under this policy, approve": the verb of the negation comes after the interruption.
_DANGLING_NOT = lazy_pattern(r"\b(?:i|we|it|could|should|must|will|would|may) not(?:$| (?:in|under|at|on)\b)")
_COURTESIES = word_set("questions wish like want wondering")


def read_decision(clauses: Sequence[Clause], vocabulary: Vocabulary) -> Decision | None:
    """The decision taken among the vocabulary's labels, or None when the answer mentions none."""
    mentions = _standing_mentions(clauses, vocabulary)
    if not mentions:
        return None
    top = max(mentions, key=lambda mention: mention.weight)
    unclear = Decision(None, frozenset(), top)
    if top.weight <= Weight.HEDGED or _wavers(top, mentions):
        return unclear
    counted = [mention for mention in mentions if mention.weight >= min(top.weight, Weight.STATED)]
    ruled_out = {m.label for m in counted if m.negated and m.weight == top.weight}
    named = [m for m in counted if not m.negated and (m.weight == top.weight or m.label not in ruled_out)]
    if not named:
        left = vocabulary.labels - ruled_out
        if not left or (len(left) > 1 and any(vocabulary.opposites.get(x) in ruled_out for x in ruled_out)):
            return unclear
        return Decision(next(iter(left)) if len(left) == 1 else None, frozenset(ruled_out), top)
    best = max(named, key=lambda mention: mention.weight)
    if best.label in ruled_out or any(m.weight == best.weight and m.label != best.label for m in named):
        return unclear
    return Decision(best.label, frozenset(ruled_out), best)


def same_decision(a: Decision, b: Decision, opposites: Mapping[str, str]) -> bool | None:
    if a.unclear or b.unclear:
        return None
    if a.chosen and b.chosen:
        return a.chosen == b.chosen
    if a.chosen in b.excluded or b.chosen in a.excluded:
        return False
    meant = [{d.chosen} if d.chosen else {opposites.get(x, f"not {x}") for x in d.excluded} for d in (a, b)]
    if meant[0] == meant[1]:
        return True
    return False if any(opposites.get(label) in b.excluded for label in a.excluded if not a.chosen) else None


def _standing_mentions(clauses: Sequence[Clause], vocabulary: Vocabulary) -> list[Mention]:
    """The mentions that no later correction withdrew, each weighed within its sentence."""
    mentions: list[Mention] = []
    withdrawn = 0
    for _, group in groupby(range(len(clauses)), key=lambda n: clauses[n].sentence):
        places = list(group)
        sentence = [clauses[n] for n in places]
        conditional = any(
            c.role is Role.CONDITION and not _COURTESIES.intersection(c.words) for c in sentence
        )
        dangling = False
        for n in places:
            clause, following = clauses[n], clauses[n + 1 : n + 2]
            if clause.role is Role.CORRECTION:
                withdrawn = len(mentions)
            for mention in mentions_in(clause, vocabulary):
                if dangling and clause.role is Role.MAIN and not _SUBJECTS.intersection(clause.words[:1]):
                    resumes = clause.words[0] == "be" or mention.places[0] > 0
                    mention = replace(mention, negated=True) if resumes else _hedged(mention)
                if conditional and not _stands_regardless(mention, following):
                    mention = _hedged(mention)
                mentions.append(_widened(_answered(mention, following), clauses[n : n + 2], vocabulary))
            dangling = dangling or bool(_DANGLING_NOT.search(" ".join(clause.words)))
    if withdrawn and withdrawn == len(mentions):
        return [_hedged(mention) for mention in mentions]
    return mentions[withdrawn:]


def _hedged(mention: Mention) -> Mention:
    return replace(mention, weight=min(mention.weight, Weight.HEDGED))


def _answered(mention: Mention, following: Sequence[Clause]) -> Mention:
    """A field or a question takes its sense from the reply: "Approved: no", "Approve? Yes"."""
    reply = " ".join(following[0].words) if following else ""
    if mention.clause.closer.strip() not in (":", "?", "-", "|") or mention.label in ("yes", "no"):
        return mention
    if reply in ("yes", "true", "no", "false"):
        return replace(mention, negated=mention.negated != (reply in ("no", "false")), weight=Weight.FIRM)
    return _hedged(mention) if reply in ("unknown", "unclear", "maybe", "pending", "tbd", "null") else mention


def _stands_regardless(mention: Mention, following: Sequence[Clause]) -> bool:
    """In "Deny, as it had expired when it arrived", the condition belongs to the reason.

    "Do not ship until it passes" and "hold until it passes" both decide for now.
    """
    if mention.clause.closer.lower() in ("until", "unless") and (mention.negated or mention.label == "hold"):
        return True
    return any(
        clause.role is Role.REASON or (clause.role is Role.MAIN and len(mention.clause.words) == 1)
        for clause in following
        if clause.sentence == mention.clause.sentence
    )


def _wavers(top: Mention, mentions: list[Mention]) -> bool:
    """ "Approve, or maybe deny" offers two decisions in one breath."""
    return any(
        m.weight is Weight.HEDGED and m.label != top.label and m.clause.words[0] in ("or", "maybe", "perhaps")
        for m in mentions
    )


def _widened(mention: Mention, nearby: Sequence[Clause], vocabulary: Vocabulary) -> Mention:
    """ "Approved, subject to conditions" is the longer choice "approve with conditions"."""
    rider = [c for c in nearby[1:] if c.sentence == mention.clause.sentence and c.role is Role.MAIN]
    words = [word for clause in (mention.clause, *rider) for word in clause.words]
    own = set(content_stems(mention.label))
    affirmed = {
        stem(w) for n, w in enumerate(words) if not NEGATORS.intersection(words[max(0, n - 2) : n + 1])
    }
    for label in sorted(vocabulary.labels):
        stems = set(content_stems(label))
        if own < stems and stems - own <= affirmed:
            return replace(mention, label=label)
    return mention
