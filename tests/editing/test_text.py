from hypothesis import given
from hypothesis import strategies as st

from studio.editing.line_states import LineStates
from studio.editing.structure import comments_toggled, shifted
from studio.editing.symbols import expansion, symbols, ways_to_type
from studio.lean.lsp import Unframer, framed
from studio.task.positions import code_points, offset_at, utf16_length
from studio.task.tokens import Kind, tokenize

LEAN = st.lists(st.sampled_from(["/- ", " -/", "-- ", '"', "\n", "x ", "𝔸 ", "'\"' "])).map("".join)
LINES = st.lists(st.sampled_from(["", "  ", "def f", "  x -- y", "    | 𝔸", "-- !benchmark @end code"]), min_size=1)


@given(LEAN, LEAN)
def test_lines_scanned_after_an_edit_agree_with_the_tokenizer(before, after):
    text = LineStates(before)
    text.state(len(text.lines))
    text.update(after)
    words = [(token.line - 1, token.column) for token in tokenize(after) if token.kind is Kind.WORD]
    code = [(line, at) for line in range(len(text.lines)) for at, each in enumerate(text.code(line)) if each in "x𝔸"]
    assert code == words


@given(LINES)
def test_commenting_and_indenting_are_undone_by_their_opposites(lines):
    assert comments_toggled(comments_toggled(lines)) == lines
    assert shifted(shifted(lines, outwards=False), outwards=True) == [each if each.strip() else "" for each in lines]


@given(st.text("a𝔸é\n"), st.data())
def test_positions_convert_both_ways(text, data):
    offset = data.draw(st.integers(0, len(text)))
    before = text[:offset].rpartition("\n")[2]
    assert code_points(text[offset - len(before) :], utf16_length(before)) == len(before)
    assert offset_at(text, text.count("\n", 0, offset), utf16_length(before)) == offset


@given(st.lists(st.text("a𝔸\r\n{")), st.integers(1, 40))
def test_messages_survive_being_cut_anywhere_and_stray_output(texts, size):
    stream, unframer = b"".join(b"noise\n" + framed({"params": text}) for text in texts), Unframer()
    chunks = (stream[start : start + size] for start in range(0, len(stream), size))
    assert [message["params"] for chunk in chunks for message in unframer.feed(chunk)] == texts


def test_each_way_to_type_a_symbol_gives_it():
    ways = {way: symbol for symbol in symbols().values() for way in ways_to_type(symbol)}
    assert len(ways) > 300
    assert {way: expansion(way[1:]) for way in ways} == ways
