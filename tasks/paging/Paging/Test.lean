import Paging.Impl.Paging

open Paging

#guard Paging.pageCount 10 4 == .ok 3
#guard Paging.pageCount 8 4 == .ok 2
#guard Paging.pageCount 0 4 == .ok 0
#guard Paging.pageCount 3 0 == .error .valueError

#guard Paging.page [1, 2, 3, 4, 5] 1 2 == [3, 4]
#guard Paging.page [1, 2, 3, 4, 5] 2 2 == [5]
#guard Paging.page [1, 2] (-1) 2 == []
