//! Where files go and what they are called. Whatever touches the disk here blocks.

mod folder;
mod neighbours;
mod order;
mod publish;
pub(crate) mod sidecars;
mod spelling;
mod template;

pub(crate) use folder::{
    free_space, full_path, has_room, make_parents, mount_of, part_of, scratch_of,
};
pub(crate) use order::title_order;
pub(crate) use publish::{Published, publish};
pub(crate) use spelling::id_in_name;
pub(crate) use template::{Name, Template};
