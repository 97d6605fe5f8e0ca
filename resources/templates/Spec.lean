import %root%.Harness

open %root%
