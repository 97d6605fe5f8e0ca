import Paging.Prelude
-- !benchmark @start imports
-- !benchmark @end imports

namespace Paging

-- !benchmark @start global_aux
-- !benchmark @end global_aux

abbrev PageCountSig := (total size : Int) → Except Py.Error Int

-- !benchmark @start code_aux def=pageCount
-- !benchmark @end code_aux def=pageCount

/-- The number of pages that hold `total` items, `size` to a page. -/
def pageCount : PageCountSig :=
-- !benchmark @start code def=pageCount
  fun total size => do
    if size ≤ 0 ∨ total < 0 then throw .valueError
    return (total + size - 1) / size
-- !benchmark @end code def=pageCount

abbrev PageSig := (items : List Int) → (number size : Int) → List Int

-- !benchmark @start code_aux def=page
-- !benchmark @end code_aux def=page

/-- The items on a page, counting from 0. A page that does not exist is empty. -/
def page : PageSig :=
-- !benchmark @start code def=page
  fun items number size =>
    if number < 0 ∨ size ≤ 0 then []
    else
      let start : Int := number * size
      (items.take (start + size).toNat).drop start.toNat
-- !benchmark @end code def=page

end Paging
