from hypothesis import given
from hypothesis import strategies as st

from studio.task.markers import fill_slots, read_markup, slot_text
from studio.task.tokens import Kind, code_tokens, imports, tokenize

pieces = ["/-", "-/", "--", '"', "'", "\\", "\n", " ", "x", "s!", "{", "}", "r#", "«", "»", "𝔸", "1", "/--", "."]


@given(st.lists(st.sampled_from(pieces), max_size=30).map("".join))
def test_tokens_cover_all_but_white_space_and_know_their_place(text):
    end = 0
    for token in tokenize(text):
        assert text[end : token.start].strip() == ""
        assert text[token.start : token.end] == token.text
        assert text.split("\n")[token.line - 1][token.column] == token.text[0]
        end = token.end
    assert text[end:].strip() == ""


def test_words_in_comments_and_strings_are_not_code():
    text = """/- a /- sorry -/ sorry -/ f' '"' "\\" sorry" r#"" sorry"# s!"{g "sorry"}" x.y? -- sorry"""
    assert [token.text for token in code_tokens(text) if token.kind is Kind.WORD] == ["f'", "x.y?"]


def test_a_string_of_an_exclamation_mark_opens_no_interpolation():
    assert [token.text for token in code_tokens('["!", "--"] x')] == ["[", '"!"', ",", '"--"', "]", "x"]


def test_imports_end_at_the_first_command():
    text = "/- import No -/\nimport A.«b c»\npublic import all B\ndef x := 1\nimport Late"
    assert [token.text for token in imports(text)] == ["A.«b c»", "B"]


@given(st.lists(st.lists(st.sampled_from(["  x\n", "\n", "-- note\n"]), max_size=3).map("".join), max_size=4))
def test_filled_slots_read_back(bodies):
    text = "frozen\n".join(slot_text("code", f"f{index}", "  old\n") for index in range(len(bodies)))
    filled = fill_slots(text, dict(zip(read_markup(text).slots, bodies, strict=True)))
    assert [slot.body(filled) for slot in read_markup(filled).slots] == bodies
    assert filled.count("frozen") == text.count("frozen")


def test_markers_are_read_as_the_grader_reads_them():
    hidden = "/- docs\n" + slot_text("code", "hidden") + "-/\n"
    loose = "  --!benchmark  @start proof kind=prove def=p\n-- !benchmark @end proof def=p\n"
    markup = read_markup(hidden + loose + "-- !benchmark @start imports\n")
    assert [slot.label for slot in markup.slots] == ["proof def=p"]
    assert [(problem.marker.line, problem.message) for problem in markup.problems] == [(7, "never closed")]
