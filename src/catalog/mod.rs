//! Paging, refreshing and following authors.
