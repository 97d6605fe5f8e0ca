namespace StudioWorker

/-- What running a formula showed. Sampling an infinite domain can only make it `likely`; only `no` refutes. -/
inductive Truth where
  | no | unlikely | unknown | likely | yes
  deriving Inhabited, DecidableEq, Ord

namespace Truth

instance : LE Truth := leOfOrd
instance : Min Truth := minOfLe
instance : Max Truth := maxOfLe

def ofBool (holds : Bool) : Truth := if holds then yes else no

def not : Truth → Truth
  | no => yes | unlikely => likely | unknown => unknown | likely => unlikely | yes => no

def implies (premise conclusion : Truth) : Truth := max premise.not conclusion
def iff (left right : Truth) : Truth := min (left.implies right) (right.implies left)
def passes (truth : Truth) : Bool := likely ≤ truth
def fails (truth : Truth) : Bool := truth ≤ unlikely

end Truth
end StudioWorker
