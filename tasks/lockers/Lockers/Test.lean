import Lockers.Impl.Hall

open Lockers

#guard create 2 == ⟨[false, false]⟩
#guard isRented ⟨[false, true]⟩ 1 && !isRented ⟨[false, true]⟩ 2
#guard rent ⟨[true, false, false]⟩ == some (1, ⟨[true, true, false]⟩)
#guard rent ⟨[true]⟩ == none
#guard release ⟨[true, true]⟩ 0 == some ⟨[false, true]⟩
#guard release ⟨[true, false]⟩ 1 == none
#guard vacancies ⟨[false, true, false]⟩ == 2
