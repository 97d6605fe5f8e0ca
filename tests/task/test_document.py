import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.task.document import Document

lines = st.lists(st.tuples(st.text("ab𝔸 \u2028", max_size=3), st.sampled_from(["\n", "\r\n"])), max_size=8)


@pytest.mark.parametrize(("mark", "encoding"), [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")])
def test_an_edit_keeps_the_encoding_and_line_endings(mark, encoding):
    document = Document(mark + "∀ a\r\nb\r\n".encode(encoding))
    assert document.text == "∀ a\nb\n"
    assert document.content_hash == Document.of("∀ a\nb\n").content_hash
    assert document.with_text("∀ a\nnew\nb\n").data == mark + "∀ a\r\nnew\r\nb\r\n".encode(encoding)


def test_bytes_that_are_not_utf8_survive_an_edit_elsewhere():
    document = Document(b"one\ncaf\xe9\nthree\n")
    assert document.undecodable_line == 2
    assert document.with_text(document.text.replace("three", "3")).data == b"one\ncaf\xe9\n3\n"


@given(lines, lines)
def test_inserting_a_line_changes_no_other_byte(before, after):
    head, tail = (
        "".join(f"{tag}{i}{text}{end}" for i, (text, end) in enumerate(part))
        for tag, part in (("h", before), ("t", after))
    )
    document = Document.of(head + tail)
    edited = document.with_text(Document.of(head).text + "new\n" + Document.of(tail).text)
    assert edited.data.decode() in (f"{head}new\n{tail}", f"{head}new\r\n{tail}")
