import re

from PySide6.QtGui import QTextDocument

from studio.checks.verdicts import Counterexample, Mutant
from studio.gui.panes.evidence import counterexample_html, survivor_html
from studio.lean.evidence import Fact


def plain(html):
    document = QTextDocument()
    document.setHtml(html)
    return document.toPlainText()


def marked(html):
    return re.findall(r"underline['\"]>([^<]*)<", html)


def test_only_the_two_sides_of_a_relation_have_their_difference_marked(qapp):
    sides = Fact("f xs = g xs", False, (("f xs", "[1, 2]"), ("g xs", "[1, 3]")))
    assert marked(counterexample_html(Counterexample((("xs", "[]"),), (sides,)))) == ["2", "3"]
    parts = Fact("f xs + g xs = 0", False, (("f xs", "1"), ("g xs", "2")))
    assert marked(counterexample_html(Counterexample((("xs", "[]"),), (parts,)))) == []


def test_a_survivor_that_only_drops_words_shows_both_lines_and_both_results(qapp):
    mutant = Mutant(
        "drops `reverse`",
        (True,),
        "fun xs =>\n  go xs",
        reference="fun xs =>\n  go xs reverse",
        input=(("xs", "[0, 1]"),),
        results=("[0, 1]", "[1, 0]"),
    )
    assert re.search(
        r"− go xs reverse\s+\+ go xs\s+Input\s+xs = \[0, 1]\s+Results\s+It gives\s+\[0, 1]\s+The reference gives\s+\[1, 0]",
        plain(survivor_html(mutant)).replace("\xa0", " "),
    )
