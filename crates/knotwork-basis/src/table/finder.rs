//! Finding the piece that holds a point.

/// Up to this many edges, comparing a point with every one is quicker than looking up its cell.
const FEW_EDGES: usize = 16;
const LANES: usize = 16;
/// Adding 2⁵² leaves the nearest integer in the low bits, faster than a saturating cast.
const SHIFT: f64 = (1u64 << 52) as f64;

/// Counts the edges at or below a point, in constant time unless the edges crowd together.
///
/// A uniform grid gives the count up to the point's cell, and one comparison settles a cell that
/// holds one edge. Crowded cells are bisected. Edges and points go through the same monotone map
/// to cells, so rounding cannot misplace a point.
#[derive(Clone, Debug)]
pub(super) struct Finder {
    grid: Grid,
    /// For each cell and one more, the number of edges in earlier cells.
    earlier: Vec<u32>,
    /// The edges and then two NaN, which no point reaches.
    edges: Vec<f64>,
}

#[derive(Clone, Copy, Debug)]
struct Grid {
    low: f64,
    density: f64,
    last_cell: f64,
}

impl Grid {
    #[inline(always)]
    fn cell(self, x: f64) -> usize {
        let place = (x - self.low) * self.density;
        let place = if place > 0.0 { place } else { 0.0 };
        let place = if place < self.last_cell { place } else { self.last_cell };
        (place + SHIFT).to_bits() as u32 as usize
    }
}

impl Finder {
    /// Takes two or more increasing edges.
    pub fn new(mut edges: Vec<f64>) -> Self {
        let width = edges[edges.len() - 1] - edges[0];
        let narrowest = edges.windows(2).fold(width, |least, pair| least.min(pair[1] - pair[0]));
        let most_cells = (8 * edges.len()).clamp(2048, 1 << 16).max(edges.len());
        let last_cell = (1.5 * width / narrowest).ceil().min(most_cells as f64);
        let grid = Grid { low: edges[0], density: last_cell / width, last_cell };
        let mut earlier = Vec::with_capacity(last_cell as usize + 2);
        for (count, &edge) in edges.iter().enumerate() {
            earlier.resize(grid.cell(edge) + 1, count as u32);
        }
        earlier.resize(last_cell as usize + 2, edges.len() as u32);
        edges.extend([f64::NAN; 2]);
        Self { grid, earlier, edges }
    }

    /// The number of edges at or below a point. NaN is below every edge.
    #[inline]
    pub fn count(&self, x: f64) -> usize {
        settle(&self.earlier, &self.edges, self.grid.cell(x), x)
    }

    /// The counts of many points, by loops that vectorise.
    #[inline(always)]
    pub fn count_all(&self, points: &[f64], counts: &mut [u32]) {
        let (grid, earlier, edges) = (self.grid, &self.earlier[..], &self.edges[..]);
        let few = edges.len() - 2 <= FEW_EDGES;
        let (groups, points) = points.split_at(if few { points.len() / LANES * LANES } else { 0 });
        let (found, counts) = counts.split_at_mut(groups.len());
        for (found, group) in found.as_chunks_mut().0.iter_mut().zip(groups.as_chunks().0) {
            *found = compare_with_all(&edges[..edges.len() - 2], group);
        }
        for (cell, &x) in counts.iter_mut().zip(points) {
            *cell = grid.cell(x) as u32;
        }
        for (count, &x) in counts.iter_mut().zip(points) {
            *count = settle(earlier, edges, *count as usize, x) as u32;
        }
    }
}

#[inline(always)]
fn compare_with_all(edges: &[f64], points: &[f64; LANES]) -> [u32; LANES] {
    // With integer counts, the compiler would put the edges side by side, and not the points.
    let mut counts = [SHIFT; LANES];
    for &edge in edges {
        counts =
            std::array::from_fn(|lane| counts[lane] + if edge <= points[lane] { 1.0 } else { 0.0 });
    }
    counts.map(|count| count.to_bits() as u32)
}

#[inline(always)]
fn settle(earlier: &[u32], edges: &[f64], cell: usize, x: f64) -> usize {
    let count = earlier[cell] as usize;
    let [first, second] = edges[count..count + 2] else { return count };
    if second <= x {
        return bisect(edges, count, earlier[cell + 1], x);
    }
    count + usize::from(first <= x)
}

#[cold]
fn bisect(edges: &[f64], from: usize, to: u32, x: f64) -> usize {
    from + edges[from..to as usize].partition_point(|&edge| edge <= x)
}
