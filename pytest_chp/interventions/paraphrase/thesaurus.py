"""Everyday words and their equivalents, for a sentence that has none of the usual phrases of reasoning."""

from pytest_chp.interventions.paraphrase.grammar import (
    AMOUNT,
    CLAUSE_END,
    CLAUSE_START,
    DETERMINER,
    NOUN_SLOT,
    OBJECT,
    PRONOUN,
)
from pytest_chp.interventions.paraphrase.swaps import Swap, SwapTable

# Each holds wherever the left word stands.
_ANYWHERE = """
    movie:film movies:films famous:well-known perhaps:possibly maybe:perhaps amongst:among whilst:while
    plausible:credible ambiguous:open~to~interpretation important:significant
    essential:vital crucial:vital integral:essential difficult:hard unintentional:unintended
    intentional:deliberate intentionally:deliberately additional:extra sufficient:adequate numerous:many
    entirely:completely completely:entirely quickly:rapidly immediately:right~away previously:earlier
    individuals:people viewpoint:point~of~view perspective:point~of~view concept:notion
    scenario:situation circumstances:conditions goal:aim factual:fact-based
    hyperbolic:exaggerated juxtaposition:pairing relevant:pertinent
    considers:looks~at deduce:infer infer:deduce assume:suppose assumes:supposes discusses:talks~about
    describes:depicts demonstrates:shows explains:makes~clear obtain:get obtains:gets ensures:makes~sure
    receives:gets begins:starts began:started attempted:tried occurs:happens requires:calls~for
    don't:do~not doesn't:does~not didn't:did~not isn't:is~not aren't:are~not wasn't:was~not
    weren't:were~not can't:cannot won't:will~not
"""
_VERBAL = rf"(?!\b(?:this|that)\b){NOUN_SLOT}"
_CLAUSE = rf" (?:{DETERMINER}|{PRONOUN}|today|yesterday|[A-Z])"

SWAPS = (
    Swap("today's date", "the date today"),
    Swap("remain", "are left", r"\bthat ", r" (?:on|in)\b"),
    Swap("these are all", "all of these are", CLAUSE_START),
    Swap("number of", "count of", r"\bthe ", r"(?: [a-z-]+){1,3}s\b"),
    Swap("in this context", "in this setting"),
    Swap("more context", "further context"),
    Swap("more information", "further information"),
    Swap("takes place", "happens"),
    Swap("result in", "lead to", r"\b(?:can|could|may|will|would|not) "),
    Swap("results in", "leads to", r"\b(?:this|which|it) "),
    Swap("suggests", "indicates", after=r" that\b"),
    Swap("means", "implies", r"\b(?:this|that|which|it) ", _CLAUSE),
    Swap("refers to", "denotes", after=r" an? "),
    Swap("includes", "contains", after=OBJECT),
    Swap("align with", "fit with", r"\bnot "),
    Swap("match", "agree with", r"\bnot ", r" the\b"),
    Swap("involve", "entail", r"\b(?:not|would|may|could) "),
    Swap("seems", "appears", after=r" (?:to|that|more|less|likely|unlikely)\b"),
    Swap("considered", "regarded as", r"\b(?:be|is|are) ", r" (?:an?|\w+ly \w+)\b"),
    Swap("tried", "attempted", after=r" to\b"),
    Swap("intended", "meant", after=r" to\b"),
    Swap("we are told", "we are informed"),
    Swap("we get", "we arrive at", after=r" [a-zA-Z] ?="),
    Swap("we know", "we are aware", after=r" that\b"),
    Swap("finished", "placed", after=r" (?:above|below|first|second|third|last)\b"),
    Swap("ago", "back", r"\b(?:days?|weeks?|months?|years?) ", r" (?:is|was|would)\b"),
    Swap("ago from", "before", r"\b(?:days?|weeks?|months?|years?) "),
    Swap("would be", "works out to", after=rf" {AMOUNT}", not_before=rf"\b(?:{PRONOUN}|s) "),
    Swap("together", "between them", CLAUSE_START, r",? they\b"),
    Swap("there are", "we have", r"^|\b(?:so|therefore|thus|then),? ", rf" {AMOUNT}"),
    Swap("costs", "is priced at", r"\b(?:it|each \w+|the \w+) ", r" [$€£]"),
    Swap("needs", "requires", after=OBJECT, not_before=_VERBAL),
    Swap("has some", "has a degree of", after=r" (?:merit|truth|risk|value)\b"),
    Swap("arrangement of", "order of", r"\bthe "),
    Swap("correct", "right", r"\bis (?:not )?", CLAUSE_END),
    Swap("changed", "altered", r"\b(?:is|are|was|were|been) "),
    Swap("removed", "taken out", r"\b(?:is|are|was|were|been) ", CLAUSE_END),
    Swap("at the same time", "simultaneously", after=CLAUSE_END),
    Swap("closest to", "nearest to"),
    Swap("it is also possible", "it may also be", after=r" that\b"),
    Swap("on the other hand", "by contrast", after=","),
    Swap("before", "prior to", r"\d (?:days?|weeks?|months?|years?|hours?) ", r" (?:today|\d)"),
    Swap("face forward", "face ahead"),
    Swap("in which", "where", r"\ban? (?:\w+ ){1,2}", r" the\b"),
    Swap("is", "equals", r"^[\d/.]+%? ", r" [\d/.]+%?\.?$"),
    Swap("leaves|makes|gives", "comes to", r"\d%? ", rf" {AMOUNT}[\d,.]*$"),
    Swap("is", "comes to", r"\bthat ", rf" {AMOUNT}[\d,.]*$"),
    Swap("passed", "elapsed", r"\b(?:days?|weeks?|months?|years?|hours?) (?:have|has) "),
    Swap("get", "receive", r"[a-z]s ", r" (?:credit|an? (?:refund|discount)|[$€£])"),
    Swap("film", "movie", r"\b(?:the|a|this) ", r" (?:[A-Z]|is\b|was\b)"),
    Swap("left", "remaining", r"\b(?:has|have|had) \S*\d(?: \w+)? ", CLAUSE_END),
    Swap("all", "all of the", CLAUSE_START, r" [a-z]+s (?:are|were|have)\b"),
    Swap("enough", "sufficient", r"\b(?:has|have|is) ", r" (?!to\b|of\b|for\b)[a-z]"),
    Swap("is", "comes to", r"^\d+ \w+ ", r" (?:more|less) than\b"),
    Swap("is", "equals", r"\w ", r" \d[\d,.]*$", r"\b(?:it|there|year|time|id|number|today|he|she) "),
    Swap("this option", "this choice"),
    Swap("if", "supposing", CLAUSE_START, rf"(?={_CLAUSE}).*, then\b"),
    Swap("this is", "what we have here is", CLAUSE_START, r" (?:arguably )?an? "),
    *(
        Swap(old, new.replace("~", " "))
        for old, _, new in (pair.partition(":") for pair in _ANYWHERE.split())
    ),
)
THESAURUS = SwapTable(SWAPS)

# The slightest of rewordings, so they come last.
CONTRACTIONS = SwapTable(
    (
        Swap("it has", "it's", after=r" been\b"),
        Swap("it is", "it's", CLAUSE_START, r" \w"),
        Swap("there is", "there's", after=r" \w"),
        Swap("that is", "that's", CLAUSE_START, r" \w"),
        Swap("they are", "they're", after=r" \w"),
        Swap("we are", "we're", after=r" \w"),
        *(Swap(f"{verb} not", f"{verb}n't") for verb in ("is", "are", "was", "were", "does", "do", "did")),
    )
)
