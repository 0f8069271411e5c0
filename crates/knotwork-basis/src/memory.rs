//! Large outputs, whose first touch costs more than their arithmetic.

/// Zeros whose pages are still untouched, so that each parallel task pays for its own.
///
/// On Linux a large buffer asks for huge pages, as NumPy's arrays do: one fault then serves 2 MB.
pub(crate) fn untouched_zeros<T: Clone + Default>(len: usize) -> Vec<T> {
    let mut zeros = vec![T::default(); len];
    prefer_huge_pages(&mut zeros);
    zeros
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn prefer_huge_pages<T>(buffer: &mut [T]) {
    const HUGE_PAGE: usize = 1 << 21;
    let (start, bytes) = (buffer.as_mut_ptr().cast::<u8>(), size_of_val(buffer));
    let skipped = start.align_offset(HUGE_PAGE);
    let length = bytes.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if length > 0 {
        // SAFETY: the range lies inside the buffer, and this advice changes no contents. If it is
        // refused, the pages stay small.
        unsafe { libc::madvise(start.add(skipped).cast(), length, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages<T>(_: &mut [T]) {}
