//! Whether bytes are a whole video, as far as their container tells.

use std::io::{self, BufReader, Read, Seek};

use crate::model::Error;

/// How much of a file's start is looked at.
const HEAD: usize = 512;
/// Every container has binary bytes within this many.
const TELLING_HEAD: usize = 64;
/// Pictures, gzip, and markup in UTF-16.
const OTHER_FILES: [&[u8]; 6] = [
    b"\xff\xd8\xff",
    b"\x89PNG",
    b"GIF8",
    b"\x1f\x8b\x08",
    b"\xff\xfe<\0",
    b"\xfe\xff\0<",
];
const MATROSKA: &[u8] = b"\x1a\x45\xdf\xa3";

/// What is known of the file's length, besides the file.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Length {
    Stated(u64),
    Unknown,
}

/// Whether the first bytes of a reply already show that it is not worth saving.
pub(crate) fn is_surely_no_video(start: &[u8]) -> bool {
    start.len() >= TELLING_HEAD && is_no_video(&start[..start.len().min(HEAD)])
}

/// Formats that are not known pass, but no video starts as text does, in any encoding.
fn is_no_video(head: &[u8]) -> bool {
    let text = |byte: &u8| *byte >= b' ' || byte.is_ascii_whitespace();
    head.iter().all(text) || OTHER_FILES.iter().any(|magic| head.starts_with(magic))
}

/// What is wrong with a file of `size` bytes, if anything.
pub(super) fn find_flaw(
    file: impl Read + Seek,
    size: u64,
    length: Length,
) -> io::Result<Option<Error>> {
    let mut file = BufReader::with_capacity(HEAD, file);
    let mut head = Vec::new();
    file.rewind()?;
    file.by_ref().take(HEAD as u64).read_to_end(&mut head)?;
    if is_no_video(&head) {
        return Ok(Some(Error::NotVideo));
    }
    let whole = match length {
        Length::Stated(stated) if stated != size => false,
        _ if head.get(4..8) == Some(b"ftyp") => boxes_are_whole(file, size, length)?,
        _ if head.starts_with(MATROSKA) => segment_end(&head).is_none_or(|end| end <= size),
        _ => size >= TELLING_HEAD as u64,
    };
    Ok((!whole).then_some(Error::Incomplete))
}

/// Walks an MP4's outermost boxes.
fn boxes_are_whole(
    mut file: BufReader<impl Read + Seek>,
    size: u64,
    length: Length,
) -> io::Result<bool> {
    let (mut index, mut media) = (false, false);
    let mut left = size;
    file.rewind()?;
    while left > 0 {
        let mut header = [0; 16];
        let read = left.min(16) as usize;
        file.read_exact(&mut header[..read])?;
        let [a, b, c, d, _, _, _, _, large @ ..] = header;
        let kind = &header[4..8];
        if !kind.iter().all(|byte| (b' '..=b'~').contains(byte)) {
            // Some cameras and editors leave padding or notes after the last box.
            return Ok(index && media && length != Length::Unknown);
        }
        let box_size = match u32::from_be_bytes([a, b, c, d]) {
            0 => left,
            1 => u64::from_be_bytes(large),
            small => small.into(),
        };
        if !(8..=left).contains(&box_size) {
            return Ok(false);
        }
        index |= kind == b"moov";
        media |= kind == b"mdat";
        file.seek_relative(box_size as i64 - read as i64)?;
        left -= box_size;
    }
    // A body with no stated length may have been cut between two boxes.
    Ok(media && (index || length != Length::Unknown))
}

/// Where a Matroska or WebM file says that it ends. A live recording does not say.
fn segment_end(head: &[u8]) -> Option<u64> {
    let header_end = element_end(head, 0)?;
    element_end(head, header_end.try_into().ok()?)
}

/// The end of the element at `start`, whose id takes four bytes.
fn element_end(head: &[u8], start: usize) -> Option<u64> {
    let size_at = start.checked_add(4)?;
    let width = head.get(size_at)?.checked_ilog2().map(|bit| 8 - bit)? as usize;
    let bytes = head.get(size_at..size_at + width)?;
    let unknown = (1 << (7 * width)) - 1;
    let size = bytes.iter().fold(0, |n, b| n << 8 | u64::from(*b)) & unknown;
    (size != unknown).then(|| (size_at + width) as u64 + size)
}
