//! Vectors of the v2 interface.

use super::api::*;
use crate::Result;
use crate::vector::{Encoding, Vector, View};

impl Vector for duckdb_v2_vector_handle {
    unsafe fn view(self, is_nested: bool) -> Result<View> {
        use DUCKDB_V2_VECTOR_TYPE::*;
        // SAFETY: the vector is live.
        unsafe {
            let mut kind = get!(duckdb_v2_vector_get_vector_type(self))?;
            if kind == DUCKDB_V2_VECTOR_TYPE_OTHER || (is_nested && kind == DUCKDB_V2_VECTOR_TYPE_DICTIONARY) {
                call!(duckdb_v2_vector_flatten(self))?;
                kind = DUCKDB_V2_VECTOR_TYPE_FLAT;
            }
            let view = get!(duckdb_v2_vector_get_view(self))?;
            let encoding = match kind {
                DUCKDB_V2_VECTOR_TYPE_CONSTANT => Encoding::Constant,
                _ if view.sel.is_null() => Encoding::Flat,
                _ => Encoding::Dictionary(view.sel),
            };
            Ok(View { data: view.data.cast(), validity: view.validity, encoding })
        }
    }

    unsafe fn struct_field(self, position: usize) -> Result<Self> {
        // SAFETY: the vector is live.
        unsafe { get!(duckdb_v2_vector_get_child(self, position as u64)) }
    }

    unsafe fn list_items(self) -> Result<Self> {
        // SAFETY: the vector is live.
        unsafe { get!(duckdb_v2_vector_get_child(self, 0)) }
    }

    unsafe fn array_items(self) -> Result<Self> {
        // SAFETY: the vector is live, and an array's items are reached as a list's are.
        unsafe { self.list_items() }
    }

    unsafe fn data_mut(self) -> Result<*mut u8> {
        // SAFETY: the vector is live.
        unsafe { Ok(get!(duckdb_v2_vector_get_data_mutable(self))?.cast()) }
    }

    unsafe fn validity_mut(self) -> Result<*mut u64> {
        // SAFETY: the vector is live.
        unsafe { get!(duckdb_v2_vector_flat_get_validity_mutable(self)) }
    }

    unsafe fn grow_list(self, count: usize) -> Result<usize> {
        // SAFETY: the vector is live.
        unsafe {
            let items = self.list_items()?;
            let size = get!(duckdb_v2_vector_get_size(items))?;
            call!(duckdb_v2_vector_set_size(items, size + count as u64))?;
            Ok(size as usize)
        }
    }

    unsafe fn hold(self, bytes: &[u8], _: usize) -> Result<*const u8> {
        // SAFETY: the vector is live, and its arena gives as many bytes as are asked for.
        unsafe {
            let arena = get!(duckdb_v2_vector_get_arena(self))?;
            let held = get!(duckdb_v2_arena_allocate(arena, bytes.len() as u64))?;
            held.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            Ok(held)
        }
    }
}
