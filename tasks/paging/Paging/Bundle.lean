import Paging.Impl.Paging

structure PagingBundle where
  pageCount : Paging.PageCountSig
  page : Paging.PageSig
