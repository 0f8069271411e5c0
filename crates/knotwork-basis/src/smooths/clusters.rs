//! Standing in for many points with a few weighted ones.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::ops::Range;

/// The centres of some clusters, as a list per input, and the number of points in each.
pub(super) struct Clusters {
    pub centres: Vec<Vec<f64>>,
    pub sizes: Vec<f64>,
}

/// A run of the points in their present order.
struct Cluster {
    members: Range<usize>,
    centre: Vec<f64>,
    /// The sum of squared distances from the centre, and the input with the largest share of it.
    spread: f64,
    widest: usize,
}

impl Cluster {
    fn of(points: &[Vec<f64>], members: Range<usize>) -> Self {
        let (mut centre, mut spread, mut widest) = (Vec::new(), 0.0, (0, 0.0));
        for (input, values) in points.iter().map(|all| &all[members.clone()]).enumerate() {
            let mean = values.iter().sum::<f64>() / values.len() as f64;
            let squares: f64 = values.iter().map(|x| (x - mean) * (x - mean)).sum();
            centre.push(mean);
            spread += squares;
            widest = if squares > widest.1 { (input, squares) } else { widest };
        }
        Self { members, centre, spread, widest: widest.0 }
    }

    /// Moves the points below the centre to the front, and returns where the others begin.
    fn divide(&self, points: &mut [Vec<f64>]) -> usize {
        let mut boundary = self.members.start;
        for point in self.members.clone() {
            let is_below = points[self.widest][point] < self.centre[self.widest];
            points.iter_mut().for_each(|values| values.swap(boundary, point));
            boundary += usize::from(is_below);
        }
        boundary
    }
}

impl Ord for Cluster {
    fn cmp(&self, other: &Self) -> Ordering {
        self.spread.total_cmp(&other.spread)
    }
}

impl PartialOrd for Cluster {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Cluster {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Cluster {}

impl Clusters {
    /// `count` of the points, evenly through their list, each on its own.
    pub fn sample(points: &[Vec<f64>], count: usize) -> Self {
        let pick = |all: &Vec<f64>| (0..count).map(|i| all[i * all.len() / count]).collect();
        Self { centres: points.iter().map(pick).collect(), sizes: vec![1.0; count] }
    }

    /// Cuts the most spread out cluster across its widest input until there are `count`. An outlier
    /// so gets a cluster of its own, and a crowd shares one.
    pub fn of(points: &[Vec<f64>], count: usize) -> Self {
        let (all, mut points) = (points[0].len(), points.to_vec());
        let (mut open, mut done) = (BinaryHeap::from([Cluster::of(&points, 0..all)]), Vec::new());
        while open.len() + done.len() < count
            && let Some(cluster) = open.pop()
        {
            let (Range { start, end }, boundary) =
                (cluster.members.clone(), cluster.divide(&mut points));
            if start < boundary && boundary < end {
                open.extend([start..boundary, boundary..end].map(|run| Cluster::of(&points, run)));
            } else {
                done.push(cluster);
            }
        }
        done.extend(open);
        let centres = |input: usize| done.iter().map(|cluster| cluster.centre[input]).collect();
        Self {
            centres: (0..points.len()).map(centres).collect(),
            sizes: done.iter().map(|cluster| cluster.members.len() as f64).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Clusters;

    #[test]
    fn clusters_keep_the_mean_and_leave_an_outlier_alone() {
        let x: Vec<f64> = (0..500).map(|i| f64::from(i).sin()).chain([40.0]).collect();
        let z: Vec<f64> = (0..501).map(|i| f64::from(i % 7)).collect();
        let Clusters { centres, sizes } = Clusters::of(&[x.clone(), z], 20);
        assert_eq!((sizes.len(), sizes.iter().sum::<f64>()), (20, 501.0));
        let total: f64 = centres[0].iter().zip(&sizes).map(|(centre, size)| centre * size).sum();
        assert!((total - x.iter().sum::<f64>()).abs() < 1e-10);
        assert!(centres[0].contains(&40.0));
    }
}
