import random
import textwrap

import polars as pl
import pytest

from topoi import prepare

NOTICE = (
    "This transmission is privileged and intended solely for its addressee, and whoever receives "
    "it mistakenly should notify the sender immediately and destroy every copy"
)
MAIL = """From: Ann Lee <ann@example.org>
To: Bob Ray; Cy Fox; Di Poe;
 Ed Orr; Flo Kay; Gus Day
X-Mailer: Pigeon
Subject: Re: harvest

On Monday, Bob wrote:
> quoted turnips
>> older parsnips
Ripe <b>plums</b>&nbsp;at https://example.org/orchard<br />
Note: pears.com
--\x20
Ann, gardener
"""


def test_mail_and_markup(modelled):
    corpus = prepare([MAIL])
    assert modelled(corpus, 0) == ["harvest", "ripe", "plums", "note", "pears"]
    assert corpus.texts[0] == MAIL
    assert {"mail header", "quoted reply", "markup"} <= {note.what for note in corpus.notes}
    assert modelled(prepare([MAIL.replace("\n", "\r\n")]), 0) == modelled(corpus, 0)
    assert {"turnips", "pigeon", "br"} <= set(prepare([MAIL], keep_boilerplate=True).words)


@pytest.mark.parametrize(
    "text",
    [
        "Date: plums\nSummary: no mail here",
        "> plums, and nothing but a quote",
        ">50% grow plums\nand few grow pears",
        "The intended recipient of the plums never got them. He complained.",
        "The plums were sent from my Galaxy Road depot, late",
        "if size < plums and weight > pears",
        "Subject: fruit\nFrom: Ann "
        + "and a long message that lost its line breaks " * 6
        + "plums",
    ],
)
def test_what_only_looks_like_markup_stays(text):
    assert "plums" in prepare([text]).words


def test_stamps_go_whatever_their_numbers_but_their_words_stay_elsewhere(prose, modelled):
    texts = [f"Benghazi Committee Doc C{n}\n{prose(30)}" for n in range(40)]
    corpus = prepare([*texts, "News of Benghazi", "Benghazi again"], min_documents=1)
    assert "committee" not in corpus.words
    assert modelled(corpus, 41) == ["benghazi"]
    assert [note.count for note in corpus.notes if note.kind == "suppressed"] == [40]


@pytest.mark.parametrize(("count", "size"), [(4, 300), (60, 8)])
def test_a_passage_goes_however_it_is_wrapped(prose, count, size):
    texts = [textwrap.fill(f"{prose(size)}. {NOTICE}", 40 + n) for n in range(count)]
    corpus = prepare(texts)
    assert not {"privileged", "destroy", "copy"} & set(corpus.words)
    assert corpus.distinct.all()


def test_a_short_footer_goes_even_without_a_line_break(prose):
    texts = [f"{prose(20)}. Sent from my pocket phone, excuse typos" for _ in range(40)]
    assert "typos" not in " ".join(prepare(texts).words)


def test_page_headers_of_one_document_go(prose):
    text = "".join(f"Annual Orchard Report, page {n}\n{prose(50)}\f" for n in range(15))
    assert "orchard" not in " ".join(prepare([text, prose(50)]).words)


def test_a_thread_keeps_one_copy(prose, modelled):
    thread = [f"{prose(30)}\nDavutoglu will telephone the embassy tomorrow" for _ in range(20)]
    corpus = prepare([prose(30) for _ in range(300)] + thread, min_documents=1)
    assert [row for row in range(320) if "davutoglu" in modelled(corpus, row)] == [300]


def test_answers_that_many_gave_all_count(prose):
    answers = ["Too expensive", "The staff were very friendly and the room was clean"] * 50
    corpus = prepare(answers + [f"Too expensive\n{prose(9)}" for _ in range(30)])
    assert corpus.distinct[:100].all()
    assert corpus.lengths[:100].min() >= 1


@pytest.mark.parametrize("answer", ["More plums", "Plums are too dear in the town centre"])
def test_a_common_answer_also_counts_for_those_who_say_more(prose, modelled, answer):
    corpus = prepare([answer] * 20 + [f"{answer}\n{prose(9)}" for _ in range(40)], phrases=False)
    assert all("plums" in modelled(corpus, row) for row in range(60))


NAMES = ["Ann Lee", "Bob Ray", "Cy Fox"]
CHOICES = [
    *("Too dear", "Price", "Long Queues", "Poor choice of fruit", "Open 24 hours"),
    "The staff were not able to answer my simple question",
]


@pytest.mark.parametrize(
    ("mark", "between", "most"), [("", "\n", 3), ("", ";", 2), ("- ", "\n", 3), ("☑ ", "\n", 1)]
)
@pytest.mark.parametrize("form", ["{0}\n{1}", "{1}\n\n{0}", "Why leave?\n{0}\nLeave a note:\n{1}"])
def test_choices_ticked_beside_a_comment_count(prose, modelled, form, mark, between, most):
    rng = random.Random(0)
    ticked = [sorted(rng.sample(CHOICES, rng.randint(1, most))) for _ in range(800)]
    lists = (between.join(mark + choice for choice in own) for own in ticked)
    texts = [form.format(own, prose(9)) + "\nCOMPANY SECRET" for own in lists]
    corpus, whole = (prepare(texts, phrases=False, keep_boilerplate=keep) for keep in (False, True))
    for row in range(800):
        kept = [w for w in modelled(whole, row) if w not in ("leave", "note", "company", "secret")]
        assert modelled(corpus, row) == kept
    assert any("ticked" in note.what for note in corpus.notes)


@pytest.mark.parametrize("count", [60, 300, 1500])
@pytest.mark.parametrize("between", ["; ", ", "])
def test_choices_listed_on_one_line_count_in_a_survey_of_any_size(prose, count, between):
    rng = random.Random(count)
    lists = (between.join(each for each in CHOICES if rng.random() < 0.4) for _ in range(count))
    answers = [f"{own}\n{prose(12)}" for own in lists]
    corpus = prepare([f"{answer}\nFruit Stores, High Street" for answer in answers], phrases=False)
    whole = prepare(answers, phrases=False, keep_boilerplate=True)
    assert corpus.lengths.tolist() == whole.lengths.tolist()


@pytest.mark.parametrize("between", [", ", "\n"])
def test_choices_count_where_too_few_tick_several_for_every_pair_to_meet(prose, between):
    options = ["Ripe melons", "Fresh bread", "Cold milk", "Brown eggs", "Green salad", "Sweet jam"]
    pairs = [(0, 1), (0, 2), (1, 2), (0, 3), (1, 4), (2, 5), (3, 4), (3, 5), (4, 5)]
    ticks = [*pairs * 2, *[(number,) for number in range(6)] * 22]
    lists = (between.join(options[number] for number in own) for own in ticks)
    answers = [f"{own}\n{prose(12)}" for own in lists]
    corpus, whole = (prepare(answers, phrases=False, keep_boilerplate=k) for k in (False, True))
    assert corpus.lengths.tolist() == whole.lengths.tolist()


@pytest.mark.parametrize(("ticked", "empty"), [("☑", "☐"), ("☒", "☐"), ("[x]", "[ ]")])
def test_on_a_form_that_prints_every_box_the_ticked_ones_count(prose, ticked, empty):
    rng = random.Random(0)
    ticks = [{each: rng.random() < 0.4 for each in CHOICES} for _ in range(200)]
    answers = [prose(12) for _ in ticks]
    forms, meant = [], []
    for own, answer in zip(ticks, answers, strict=True):
        forms.append("\n".join([*(f"{ticked if own[c] else empty} {c}" for c in own), answer]))
        meant.append("\n".join([*filter(own.get, own), answer]))
    whole = prepare(meant, phrases=False, keep_boilerplate=True)
    assert prepare(forms, phrases=False).lengths.tolist() == whole.lengths.tolist()


def test_the_entity_of_a_letter_is_part_of_its_word_and_others_are_markup(modelled):
    corpus = prepare(
        ["<p>&Uuml;bel Fl&uuml;chtlinge&nbsp;caf&#233; &amp; plums</p>"], language="en"
    )
    assert modelled(corpus, 0) == ["übel", "flüchtlinge", "café", "plums"]


@pytest.mark.parametrize(
    ("lines", "doubted"),
    [
        (["Privileged and confidential", "Attorney work product", "For internal eyes"], True),
        ([f"{wish}\n{name}" for wish in ("Best wishes", "Warm greetings") for name in NAMES], True),
        ([f"{wish}, {name}" for wish in ("Best wishes", "Warm greetings") for name in NAMES], True),
        (["SECRET; PRIVILEGED", "SECRET; DRAFT", "PRIVILEGED; DRAFT"], False),
        (["RELEASE IN FULL", "RELEASE IN PART", "WITHHELD ENTIRELY"], False),
        (["Describe the fault:", "What is your idea?", "Your question here:"], False),
    ],
)
def test_stamps_sign_offs_and_headings_are_no_choices(prose, caplog, lines, doubted):
    corpus = prepare([f"{prose(9)}\n{line}" for line in lines * 60], phrases=False, language="en")
    assert all(word.endswith("x") and len(word) == 5 for word in corpus.words)
    assert ("--keep-boilerplate" in caplog.text) == doubted


@pytest.mark.parametrize(
    "line",
    [
        "2018-01-08 17:40 GMT+01:00 Bob Ray\n<bob at example.org>:",
        "Op di 9 jan. 2018 om 03:26 schreef Bob Ray <bob at example.org\n>:",
        "Le 03/02/2020 à 10:12, Bob Ray a écrit\xa0:",
        "Il giorno lun 3 feb 2020 alle ore 10:12 Bob Ray <bob at example.org> ha scritto:",
        "ma 3. helmik. 2020 klo 10.12 Bob Ray kirjoitti:",
        'Am 24.01.2018 12:13 nachm. schrieb "Bob Ray" <\nbob at example.org>:',
    ],
)
def test_a_quotes_writer_is_left_out_in_any_language(line):
    corpus = prepare([f"Harvest 2018 at 10:30\nplums\n\n{line}\n> turnips"], language="en")
    assert set(corpus.words) == {"harvest", "plums"}


def test_a_thread_has_its_subject_once(modelled):
    thread = (
        "From: Ann\nCc: Bob\nSubject: RE: harvest\nplums  Original Message\n"
        "From: Bob\nSubject'   Harvest\npears\nFrom: Cy\nSubject: frost\nfigs.pdf"
    )
    corpus = prepare([thread, "From: Di\nTo: Ed\nSubject: harvest\nkale"])
    assert modelled(corpus, 0) == ["harvest", "plums", "pears", "frost", "figs"]
    assert modelled(corpus, 1) == ["harvest", "kale"]


def test_a_disclaimer_goes_though_it_never_recurs(modelled):
    text = (
        "Ripe plums. Sent from my iPad\n\nThis note is intended only for its\nreader. "
        "If you have received this e-mail in error, burn it.\n\nPears too"
    )
    assert modelled(prepare([text]), 0) == ["ripe", "plums", "pears"]


def test_duplicates_point_to_the_first_copy(prose):
    letter, other = prose(120), prose(120)
    edited = f"Dear reader, {letter[:300]} changed {letter[300:]} farewell"
    half = letter[:360] + other[:360]
    corpus = prepare([other, letter, letter.upper(), edited, half, *[letter] * 30])
    assert corpus.representative.tolist() == [0, 1, 1, 1, 4, *[1] * 30]
    assert not corpus.empty.any()
    counts = {note.what: note.count for note in corpus.notes if note.kind == "duplicate"}
    assert counts == {"exact duplicate": 31, "near duplicate": 1}
    assert prepare([letter] * 3, keep_duplicates=True).distinct.all()


def test_near_duplicates_are_found_among_many(prose):
    originals = [prose(60) for _ in range(300)]
    corpus = prepare(originals + [f"{text} {prose(5)}" for text in originals])
    assert corpus.distinct[:300].all()
    assert (corpus.representative[300:] == range(300)).mean() > 0.99


@pytest.mark.parametrize(
    "junk",
    [
        "<http://www.example.org/Garden-\n Tools/b/ref=menu?ie=UTF8&node=5174>",
        "<htto://www.exa mple.org/garden>",
        "tools/b/ref=menu?ie=UTF8&node=5174",
        "Sent; Monday, April 23, 2012 7:00 PM",
        "To; Sullivan, Jacob",
        "44 Sent: Thu Mar 19 11:48 2009",
        "-- Original Messagc B6",
        "Sent via Cingular Xpress Mail",
        "Sunday, 4 November 2012 10:15 pm EST",
        "To unsubscribe from this list, follow the link",
        ".popover .body { background-image: none; }",
    ],
)
def test_damaged_and_automatic_text_goes(modelled, junk):
    corpus = prepare([f"From: Ann\nCc: Bob\nripe plums\n{junk}\nsour pears"])
    assert modelled(corpus, 0) == ["ripe", "plums", "sour", "pears"]


@pytest.mark.parametrize(
    "line",
    [
        "Sunday, November 4, 2012 is for plums",
        "To unsubscribe I had to send them plums",
        "Sent from my orchard, with plums",
        "The original message was about plums",
        "Sent Monday to the 2012 fair, where plums sold well",
        "see Sent: Monday, May 7, 2012 9:15 AM and then came the plums",
        "see <http://example.org for plums\n>",
    ],
)
def test_prose_that_resembles_it_stays(line):
    assert "plums" in prepare([f"From: Ann\nCc: Bob\nfigs\n{line}"]).words


def test_a_stamp_goes_from_beside_other_text_but_not_from_a_sentence(prose, modelled):
    texts = [f"RELEASE IN FULL\n{prose(30)}" for _ in range(40)]
    texts += ["Ripe plums       RELEASE IN FULL\npears", "They release in full daylight"]
    corpus = prepare(texts, min_documents=1)
    assert modelled(corpus, 40) == ["ripe", "plums", "pears"]
    assert modelled(corpus, 41) == ["release", "full", "daylight"]


@pytest.mark.parametrize("line", ["UGx1bXMgYW5kIHBlYXJz" * 4, "M" + "4&QU;7,@86YD('!E87)S" * 3])
def test_an_encoded_attachment_goes(modelled, line):
    assert modelled(prepare([f"From: Ann\nCc: Bob\nplums\n{line}\npears"]), 0) == ["plums", "pears"]


def test_a_subject_that_many_messages_share_stays(prose):
    subjects = [f"Note {prose(2)}" if row % 3 else "Harbour contract" for row in range(90)]
    texts = [f"{subject}\n\n{prose(40)}\nOrchard Committee" for subject in subjects]
    corpus = prepare(pl.DataFrame({"text": texts, "Subject": subjects}), phrases=False)
    assert corpus.counts.word_totals()[corpus.words.index("harbour")] == 30
    assert "orchard" not in corpus.words


def test_from_and_to_alone_do_not_make_a_document_mail():
    journey = "Date: 3 May\nFrom: Teterboro\nTo: Lisbon\nTwo passengers"
    assert {"teterboro", "lisbon"} <= set(prepare([journey]).words)
    assert "lisbon" not in prepare([f"Subject: Flight\n{journey}"]).words
