import %root%.Bundle

/-- An implementation of every API. Specs are stated about one of these. -/
structure RepoImpl where
  %field% : %root%Bundle

/-- The implementation in the Impl files. -/
def canonical : RepoImpl where
  %field% := {
  }
