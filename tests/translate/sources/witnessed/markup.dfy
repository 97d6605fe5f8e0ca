module Markup {
  function Last(s: string): char { if s == [] then ' ' else s[|s| - 1] }
  function Unrelated(n: int): int { var k :| k == n; k }

  type Opener = s: string | |s| == 3 && s[0] == '<' && s[2] == '>' witness "<p>"
  type Closer = s: string | |s| == 4 && s[..2] == "</" && s[3] == '>' witness "</p>"
  type Key = s: string | |s| > 1 && Last(s) == '=' witness "k="
  type Quoted = s: string | |s| > 1 && s[0] == s[|s| - 1] == '\'' witness "''"

  datatype Element = Element(opener: Opener, key: Key, value: Quoted, content: Content, closer: Closer)
  datatype Content = Text(text: string) | Children(children: seq<Element>)

  function Written(e: Element): (s: string) ensures |s| >= 11 && s[0] == '<' {
    e.opener + e.key + e.value + Inner(e.content) + e.closer
  }
  function Inner(c: Content): string { if c.Text? then c.text else Joined(c.children) }
  function Joined(es: seq<Element>): string { if es == [] then "" else Written(es[0]) + Joined(es[1..]) }
}
