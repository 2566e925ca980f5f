import io
import json
import zipfile
from zoneinfo import ZoneInfo

import pytest
import xlsxwriter
from hypothesis import example, given, settings
from hypothesis import strategies as st

from evalcore.errors import InputError
from evalcore.files.cases import CASE_COLUMNS, case_row, preview_cases, read_cases
from evalcore.files.source import Upload
from evalcore.files.writer import write
from evalcore.models.cases import Case, CaseDraft, Checks
from evalcore.models.turns import Message


def upload(content, name="cases.csv"):
    return Upload(name, io.BytesIO(content.encode() if isinstance(content, str) else content))


def questions(source, columns=None):
    return [draft.inbound_text for draft in read_cases(source, columns)]


def workbook(*sheets):
    """Each sheet maps a cell to its value, or to its value and number format."""
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        for cells in sheets:
            sheet = book.add_worksheet()
            for place, cell in cells.items():
                value, shown = cell if isinstance(cell, tuple) else (cell, "General")
                sheet.write(place, value, book.add_format({"num_format": shown}))
    return Upload("cases.xlsx", stream)


def exported(cases, format, excel="english"):
    stream = io.BytesIO()
    write(stream, format, CASE_COLUMNS, [list(map(case_row, cases))], zone=ZoneInfo("UTC"), excel=excel)
    return Upload(f"cases.{format}", stream)


AWKWARD = [
    *"'=+-@\t\r\n \",;[]\\\v\x85\ufeff\uffff€😀?",
    "_x0041",
    "_",
    "null",
    "1.50",
    "<r>",
    "</r>",
    "sep=",
]
texts = st.one_of(
    st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), min_size=1),
    st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=6).map("".join),
)
lists = st.lists(texts | st.just(""), max_size=2)
cases = st.builds(
    Case,
    id=st.just("9007199254740993123"),
    name=texts | st.just(""),
    inbound_text=texts.filter(str.strip),
    person_name=texts,
    department=st.none() | texts,
    conversation_history=st.lists(
        st.builds(Message, role=st.sampled_from(["user", "assistant"]), content=texts | st.just("")),
        max_size=2,
    ),
    suites=st.lists(texts.filter(lambda name: 0 < len(name.strip()) <= 200), max_size=2),
    checks=st.builds(Checks, must_contain=lists, must_not_contain=lists, expected_intent=st.none() | texts),
    reference=texts,
)


@pytest.mark.parametrize(
    ("format", "excel"), [("csv", "english"), ("csv", "dutch"), ("xlsx", "english"), ("jsonl", "english")]
)
@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(case=cases)
@example(case=Case(id="1", name="'=1", inbound_text="=1+1", person_name="_x0041_x0042_", department="#NAME?"))
def test_export_then_import_gives_the_same_case(format, excel, case):
    (draft,) = read_cases(exported([case], format, excel))
    assert draft.model_dump() == case.model_dump(include=set(CaseDraft.model_fields))


def test_a_cut_cell_never_replaces_the_whole_text():
    with pytest.raises(InputError, match=r"row 2, column 'inbound_text': this text was cut.*JSONL"):
        read_cases(exported([Case(id="1", inbound_text="x" * 40_000)], "xlsx"))
    assert questions(exported([Case(id="1", inbound_text="q", reference="x" * 40_000)], "xlsx")) == ["q"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("question", ["één", "€ 5 coördinator", "€", "“Zoë” – België…"])
def test_short_dutch_text_reads_right(encoding, question):
    assert questions(upload(f"vraag\r\n{question}".encode(encoding))) == [question]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_first_accent_far_into_the_file_reads_right(encoding):
    text = "vraag\n" + ("plain " * 100 + "\n") * 400 + "België\n"
    assert questions(upload(text.encode(encoding)))[-1] == "België"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffname;person_name;inbound_text\r\n0042;Zoë;1.50\r\n",
        "name,person_name,inbound_text\r0042,Zoë,1.50",
        "Naam\tMedewerker\tVRAAG \n0042\tZoë\t1.50\n",
        'Name, Person Name, Inbound Text\n0042, "Zoë", 1.50\n',
        "# Exported: today\n# By: HR\nname,person,question\n 0042 ,Zoe\u0308,1.50\n",
        "sep=|\nname|personName|question\n0042|Zoë|1.50\n",
        "Testvragen, maart;;;\nNaam:;HR;;\n;;;\nnaam;persoon;vraag;\n\n0042;Zoë;1.50;\n;;;\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    (draft,) = read_cases(upload(text))
    assert draft.model_dump(exclude_unset=True) == {
        "name": "0042",
        "person_name": "Zoë",
        "inbound_text": "1.50",
    }


@pytest.mark.parametrize(
    "lines",
    [
        ["Hoi, mag ik vrij?", "Dag, waar is HR?"],
        ["Is 1,5 dag mogelijk?", "Waar is HR?"],
        ["Is 1,5 dag mogelijk?"],
        ["verlof aanvragen", "ziek; wat nu", "fiets"],
        ["Waar is HR?", "vraag", "Mag ik vrij?"],
    ],
)
@pytest.mark.parametrize("header", ["", "Vraag\n"])
def test_a_single_column_loses_no_question(header, lines):
    assert questions(upload(header + "\n".join(lines))) == lines


def test_a_text_file_may_start_a_question_with_a_quote():
    lines = ['"Verlof" wat is dat?', '"Waar is HR?']
    assert questions(upload("\n".join(lines), "vragen.txt")) == lines


def test_quoted_cells_keep_their_quotes_separators_and_line_ends():
    text = 'name,question\na,"one\r\ntwo\n""three"", four"\nb,"{""a"": 1}"\n'
    assert questions(upload(text)) == ['one\r\ntwo\n"three", four', '{"a": 1}']


def test_unfamiliar_headers_can_be_previewed_and_picked():
    source = upload("Nr;Wat men typt\n1;Mag ik vrij?\n2;Waar is HR?\n")
    preview = preview_cases(source)
    assert (preview.headers, preview.rows[0], preview.row_count) == (
        ["Nr", "Wat men typt"],
        ["1", "Mag ik vrij?"],
        2,
    )
    assert not any(preview.columns.values())
    with pytest.raises(InputError, match="no column of questions among 'Nr', 'Wat men typt'"):
        read_cases(source)
    assert questions(source, {"inbound_text": "wat men typt"}) == ["Mag ik vrij?", "Waar is HR?"]


def test_columns_without_a_header_keep_their_first_row():
    assert questions(upload("1;Mag ik vrij?\n2;Waar?\n"), {"inbound_text": "Column 2"}) == [
        "Mag ik vrij?",
        "Waar?",
    ]


def test_only_what_the_file_has_is_set():
    source = upload('id,naam,vraag,moet bevatten\n7,x,q,"25 dagen\nHR"\n')
    (draft,) = read_cases(source, {"name": None, "id": "id"})
    assert draft.model_dump(exclude_unset=True) == {
        "id": "7",
        "inbound_text": "q",
        "checks": {"must_contain": ["25 dagen", "HR"]},
    }


def test_the_last_user_message_is_the_question():
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Hi"},
        {"role": "assistant", "tool_calls": []},
        {"role": "tool", "content": "42"},
        {"role": "assistant", "content": "Hello"},
        {"role": "user", "content": [{"type": "text", "text": "Leave?"}, {"type": "image_url"}]},
        {"role": "assistant", "content": "Yes"},
    ]
    (draft,) = read_cases(upload(json.dumps({"messages": messages}), "chat.jsonl"))
    assert draft.inbound_text == "Leave?"
    assert draft.conversation_history == [
        Message(role="user", content="Hi"),
        Message(role="assistant", content="Hello"),
    ]


@pytest.mark.parametrize(
    "text", ['["1.50"]', '[{"Vraag": 1.50}]', '{"cases": [{"question": "1.50"}]}', '{"questions": ["1.50"]}']
)
def test_json_may_be_a_list_or_wrap_one(text):
    assert questions(upload(text, "cases.json")) == ["1.50"]


def test_a_workbook_gives_the_text_that_it_shows():
    cells = {"B1": "Tests", "B3": "Naam", "C3": "Vraag", "B4": (42, "0000"), "C4": (1.5, "0.00")}
    source = workbook({"A1": "Read me"}, cells)
    assert [(draft.name, draft.inbound_text) for draft in read_cases(source)] == [("0042", "1.50")]
    assert "not 'Sheet1'" in read_cases(source).notices[0]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", 'name,question\na,"x\ny"\nb,"open\nc,d\n', r"row 3 \(line 4\): a quote is never closed"),
        ("a.csv", 'name,question\nb,"open\nc,"d"\n', r"line 2\): a quote is never closed"),
        ("a.csv", "name,question\na,Hi, there\n", "row 2: the row has 3 cells"),
        ("a.csv", "question,history\na,[]\n\nb,[{\n", "row 4, column 'history': this is not valid JSON"),
        ("a.csv", "question,\nHi, there,\n", "row 2: the row has 3 cells"),
        ("a.csv", "name,question\na,\n", "row 2, column 'question': the question is empty"),
        ("a.csv", "id,question,last_run_at\n1.2E+17,a,\n", "column 'id': a spreadsheet has rounded"),
        ("a.csv", "id,question,last_run_at\n1,a,\n1,b,\n", "row 3, column 'id': row 2 has the id"),
        ("a.csv", "vraag,Vraag\na,b\n", "more than one column called"),
        ("a.csv", "vraag\n#NAAM?\n", "shows the error"),
        ("a.csv", "vraag\n", "no cases"),
        ("a.csv", "", "is empty"),
        ("a.csv", b"vraag\n\x81\x8d", "not UTF-8, UTF-16 or Windows-1252"),
        ("a.xlsx", "vraag\na\n", "not a readable"),
        ("a.pdf", "vraag\na\n", "Save it as .csv"),
        ("a.jsonl", '{"question": "a"}\n{"question": \n', "row 2: this is not valid JSON"),
        ("a.jsonl", '{"messages": [{"role": "user"}]}', "row 1, column 'messages': message 1"),
    ],
)
def test_a_fault_is_named_with_its_place(name, text, message):
    with pytest.raises(InputError, match=message):
        read_cases(upload(text, name))


def zip_bomb():
    source = workbook({"A1": "question"})
    with zipfile.ZipFile(source.stream, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 200_000_000)
    return source


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: upload("question\n" + "x" * 2_000_001), "limit of 2,000,000 characters"),
        (lambda: upload("question\n" + "x," * 4_000_001), "limit of 8,000,000 characters"),
        (lambda: upload("question\n" + "x\n" * 10_001), "limit of 10,000 rows"),
        (lambda: upload("question" + ",x" * 1_000), "limit of 1,000 columns"),
        (lambda: upload("[" * 65 + "]" * 65, "a.json"), "limit of 64 levels"),
        (lambda: upload("[" * 100_000, "a.json"), "limit of 64 levels"),
        (lambda: workbook({"A1": "question", "XFD1048576": "x"}), "limit of 1,000 columns"),
        (zip_bomb, "unpacks to more than the limit of 200 MB"),
    ],
)
def test_input_past_a_limit_is_refused(make, message):
    with pytest.raises(InputError, match=message):
        read_cases(make())


def test_a_file_past_the_size_limit_is_refused(tmp_path):
    path = tmp_path / "cases.csv"
    with path.open("wb") as stream:
        stream.truncate(30_000_001)
    with pytest.raises(InputError, match="limit of 30 MB"):
        read_cases(path)
