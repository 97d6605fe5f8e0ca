import Paging.Harness

open Paging

/-- There are enough pages, and none to spare. -/
def spec_count_fits (impl : RepoImpl) : Prop :=
  ∀ (total size : Int), 0 ≤ total → 0 < size →
    ∃ pages, impl.paging.pageCount total size = .ok pages ∧ total ≤ pages * size ∧ pages * size < total + size

/-- A negative total, or a page that holds nothing, is an error. -/
def spec_count_refuses (impl : RepoImpl) : Prop :=
  ∀ (total size : Int), total < 0 ∨ size ≤ 0 → impl.paging.pageCount total size = .error .valueError

/-- A page is what follows the pages before it, as far as it has room. -/
def spec_page_window (impl : RepoImpl) : Prop :=
  ∀ (items : List Int) (number size : Nat),
    impl.paging.page items number size = (items.drop (number * size)).take size

/-- There is nothing before the first page, or on a page of negative size. -/
def spec_page_missing (impl : RepoImpl) : Prop :=
  ∀ (items : List Int) (number size : Int), number < 0 ∨ size < 0 → impl.paging.page items number size = []
