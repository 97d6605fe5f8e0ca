import re

from PySide6.QtGui import QTextDocument

from studio.checks.verdicts import Branch, Counterexample, Coverage, KillMatrix, Mutant
from studio.gui.panes.evidence import counterexample_html, coverage_html, survivor_html, survivors_html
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


def test_survivors_are_shown_by_cause_with_uncovered_inputs_first(qapp):
    loose = Mutant("reverse", (True,), "fun xs => xs.reverse", cause="the specs leave open the order of the result")
    uncovered = Mutant("zero", (True,), "fun _ => []", cause="nothing constrains `f` on odd numbers", is_uncovered=True)
    room = Mutant("outside", (True,), "fun _ => [0]", is_within_room=True)
    text = plain(survivors_html(KillMatrix("f", ("spec_f",), (loose, loose, uncovered, room))))
    assert re.search(r"Nothing constrains f on odd numbers.*order of the result.*\(and 1 more do\)", text, re.DOTALL)
    assert "[0]" not in text


def test_an_api_shows_its_assumed_precondition_and_the_branches_not_reached(qapp):
    coverage = Coverage(4, (Branch("go", "`n = 7` holds", "Demo/Impl/Core.lean", 3),))
    text = plain(coverage_html(KillMatrix("f", (), (), assumed=("q.Ok",), coverage=coverage))).replace("\xa0", " ")
    assert re.search(r"q\.Ok.*reached 3 of 4.*in go, where n = 7 holds", text, re.DOTALL)
