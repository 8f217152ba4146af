"""English words that carry no subject.

Titles (mr, miss, dr), "new", and words that are also nouns of substance (bill, fire, interest,
system, state) are left out on purpose.
"""

_DETERMINERS = """
a an the this that these those each every either neither some any no all both few fewer many much
more most less least several such other others another own same enough various certain lot lots
one ones two three four five six seven eight nine ten first second third last next
"""
_PRONOUNS = """
i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself
she her hers herself it its itself they them their theirs themselves oneself who whom whose which
what whoever whatever whichever someone somebody something anyone anybody anything everyone
everybody everything nobody nothing none thou thee thy thine ye em
"""
_PREPOSITIONS = """
aboard about above according across after against along alongside amid among amongst around as at
before behind below beneath beside besides between beyond by concerning despite down during except
for from in including inside into like near of off on onto out outside over per regarding since
through throughout till to toward towards under underneath unlike until unto up upon versus via vs
with within without
"""
_CONJUNCTIONS = """
and or nor but so yet if unless because although though while whilst whereas whether than then
when whenever where wherever why how however therefore thus hence moreover furthermore
nevertheless nonetheless otherwise meanwhile whereby wherein whereupon thereby therein thereof
thereafter hereby herein herewith accordingly
"""
_AUXILIARIES = """
am is are was were be been being have has had having do does did doing done can cannot could may
might must shall should will would ought hath doth tis
ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't mightn't mustn't
needn't oughtn't shan't shouldn't wasn't weren't won't wouldn't
aint arent cant couldnt didnt doesnt dont hadnt hasnt havent isnt shouldnt wasnt werent wont wouldnt
im ive youre theyre thats whats theres aren couldn didn doesn hadn hasn isn shouldn wasn weren
wouldn ll ve re gonna gotta wanna
"""
_ADVERBS = """
not never ever always often sometimes usually seldom again already also still just only even too
very quite rather really almost nearly hardly pretty somewhat here there now once twice soon ago
later away back else elsewhere anywhere everywhere nowhere somewhere anyway anyhow somehow perhaps
maybe probably possibly certainly surely indeed actually basically simply merely mostly mainly
especially particularly exactly completely entirely totally absolutely definitely obviously
apparently instead together further far well afterwards forth likewise namely
"""
_LIGHT_WORDS = """
get gets got gotten getting go goes went gone going come comes came coming make makes made making
take takes took taken taking give gives gave given giving put puts putting let lets
say says said saying tell tells told telling see sees saw seen seeing know knows knew known knowing
think thinks seem seems seemed seeming want wants wanted wanting become becomes became becoming
use uses used using try tries tried trying thing things way ways able sure
"""
_FILLERS = """
yes yeah yep nope ok okay oh ah eh uh um hmm hi hello hey please pls thanks thank thx regards
sincerely etc eg ie et viz pm fw fwd fyi btw imho http https www
"""

# Found in text of any language, in titles and quotations, and a word of substance in none.
BORROWED = frozenset({"the", "and", "of", "with", "this", "that", "from", "you"})

STOP_WORDS = frozenset(
    word
    for group in (
        *(_DETERMINERS, _PRONOUNS, _PREPOSITIONS, _CONJUNCTIONS),
        *(_AUXILIARIES, _ADVERBS, _LIGHT_WORDS, _FILLERS),
    )
    for word in group.split()
)
