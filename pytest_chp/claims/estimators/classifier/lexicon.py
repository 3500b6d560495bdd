"""The English that the features know. Written from the language, not learnt from labelled rows."""

from pytest_chp.text.words import FILLERS, NEGATORS, stem, word_set


def base_form(word: str) -> str:
    """A blunter stem, which also joins "refundable" to "refund" and "privately" to "private"."""
    for ending in ("able", "ly"):
        if word.endswith(ending) and len(word) - len(ending) >= 5:
            word = word.removesuffix(ending)
    return stem(word)


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(base_form, words.split()))


def _groups(table: str) -> list[frozenset[str]]:
    return [_stems(group) for group in table.split(";")]


def _fellows(table: str) -> dict[str, frozenset[str]]:
    fellows: dict[str, frozenset[str]] = {}
    for group in _groups(table):
        for member in group:
            fellows[member] = fellows.get(member, frozenset()) | (group - {member})
    return fellows


def _opposites(table: str) -> dict[str, frozenset[str]]:
    opposites: dict[str, frozenset[str]] = {}
    for pair in table.split(";"):
        left, right = map(_stems, pair.split("/"))
        for ours, theirs in ((left, right), (right, left)):
            for member in ours:
                opposites[member] = opposites.get(member, frozenset()) | theirs
    return opposites


NEGATIONS = NEGATORS | word_set("nobody zero incapable false refused refuses lacks lacked avoided nowhere")
SCOPE_ENDS = word_set("and but because while although who which so since")
EXCLUSIVES = word_set("only solely exclusively sole alone entirely purely strictly")
UNIVERSALS = word_set("all every always each everyone entire whole")
HEDGES = word_set("may might could possibly perhaps probably likely reportedly allegedly suggests some")
COMPARISONS = word_set("than same equal different both")
EXTREMES = word_set(
    "most best worst first last favorite favourite highest largest biggest greatest lowest smallest oldest"
)
JUDGEMENTS = word_set(
    "because due popular famous successful good great bad poor loved loves liked likes enjoys enjoyed "
    "prefers preferred wanted wants hates better worse very well important major easy difficult"
)
FUNCTION_WORDS = (
    FILLERS
    | NEGATORS
    | EXCLUSIVES
    | word_set(
        "in on at by from as and or but so than then there here which who whom whose what when where while "
        "also about into onto per up out can could would should may might must any some such both either "
        "each other another therefore thus hence since if now currently still just him me us t least "
        "according says states shows said stated indicates person someone something thing one ever "
        "stay stays stayed remain remains remained get gets got go goes went take takes took "
        "becomes became once part "
        "called named known during through around approximately roughly nearly almost more less over under"
    )
)

SYNONYMS = _fellows("""
    born birth; die death dead deceased passed; marry married spouse wife wives husband wed marriage; child
    children kid son daughter; parent father mother; film movie picture; song single track; write wrote
    written writer author screenplay; direct director; produce producer production; star act actor actress
    cast role appear; sing sang singer vocal vocalist; music musician composer; release debut launch
    premiere publish introduce came; start begin began found establish form create open; end finish close
    conclude; win won winner award receive prize; cost price fee charge budget total amount; earn gross
    revenue made office; long length duration last runtime running; tall height high elevation; weigh weight
    mass heavy; wide width; deep depth; live residence reside resident population people; locate location
    based situated headquarters site; study education attend graduate alma school college; work job
    occupation career profession active employ; speak spoken language; old age aged; make made manufacturer
    build built develop; own owner; buy bought purchase order; pay paid payment; ship send sent; deliver
    arrive; allow permit eligible entitle qualify; require need; customer user client member passenger;
    cancel cancellation; refund reimburse; big large; america american usa; britain british uk england
    english; kill fatality death casualty; use usage; include contain; show series; band group; type kind
    genre style; television tv; company firm business; country nation; city town; treat treatment
    medication; book reserve reservation
""")
OPPOSITES = _opposites("""
    before earlier prior / after later; above higher / below lower; large largest big biggest / small
    smallest; high highest / low lowest; long longest longer / short shortest shorter; old oldest older /
    young youngest younger new; first / last final; early / late; increase rise rose grew gain / decrease
    fall fell decline reduce drop; win won winner / lose lost loser; success successful succeed hit /
    failure flop; accept approve allow permit grant / reject deny denied prohibit forbid forbidden ban
    decline; open / close; alive living survive / dead die death; male man men boy / female woman women
    girl; include / exclude; public / private; positive / negative; enable / disable; present / absent
    missing; start begin / end stop; buy bought / sell sold; import / export; best / worst; good / bad;
    strong / weak; fast / slow; hot / cold; rich / poor; cheap / expensive; major majority / minor minority;
    maximum / minimum; inside within / outside; same identical / different; support / oppose; love / hate;
    friend ally / enemy; married / divorced; common / rare; mandatory required / optional; permanent /
    temporary; profit / loss; join / leave left quit; amateur / professional; domestic / foreign
    international; natural / artificial synthetic; safe / dangerous; valid active / expired suspended; solo
    / band group duo; real / fictional; many / few; pro / anti; in inside within / outside; more / less
    fewer; form formed founded / disband dissolve
""")
# Closed sets whose members exclude one another.
RIVALS = _fellows("""
    january february march april june july august september october november december; monday tuesday
    wednesday thursday friday saturday sunday; spring summer autumn winter; north south east west; northern
    southern eastern western; red green blue yellow black white brown purple; first second third fourth
    fifth sixth seventh eighth ninth tenth; gold silver bronze platinum; daily weekly monthly quarterly
    annually; africa asia europe america australia antarctica; atlantic pacific indian arctic; father mother
    brother sister son daughter uncle aunt cousin; american british canadian australian french german
    italian spanish russian chinese japanese indian korean mexican irish scottish dutch swedish greek
    brazilian polish turkish egyptian english; canada australia france germany italy spain russia china
    japan india korea mexico ireland scotland england sweden greece brazil poland turkey egypt america; film
    book novel album song series game; pending delivered cancelled returned shipped; solid liquid gas;
    economy business
""")
_SEASONS = """spring springtime: march april may; summer summertime: june july august;
    autumn fall: september october november; winter wintertime: december january february"""
SEASON_MONTHS = {
    season: _stems(entry.partition(":")[2])
    for entry in _SEASONS.split(";")
    for season in _stems(entry.partition(":")[0])
}
_ALL_MONTHS = frozenset[str]().union(*SEASON_MONTHS.values()) - {"may"}
SYNONYMS |= SEASON_MONTHS
RIVALS |= {
    season: RIVALS.get(season, frozenset()) | _ALL_MONTHS - own for season, own in SEASON_MONTHS.items()
}
NEGATIVE_PREFIXES = ("un", "in", "non", "dis", "im", "il", "ir")
