//! Solves a large component by iteration: BiCGSTAB (van der Vorst), on sweeps in the manner of Gauss and Seidel.
//!
//! No claim rests on how that goes. Whatever flows it comes to, the chances that follow from them are off by at most
//! the sum of the residuals, because each residual is chance that has been put in or left out at one state.

use super::numbers::{ROUNDING, Sum};
use super::{Budget, Refusal};

/// One go of BiCGSTAB ends after this many steps, or once it has cut the residual by this much.
const STEPS_IN_A_GO: usize = 1_000;
const CUT: f64 = 1e-15;

/// The ways inside a component, each with its chance given that play leaves its state.
#[derive(Default)]
pub struct System {
    pub ends: Vec<u32>,
    pub targets: Vec<u32>,
    pub chances: Vec<f64>,
    pub inflow: Vec<f64>,
}

/// How often play leaves each state, and the sum of the residuals.
pub struct Estimate {
    pub flows: Vec<f64>,
    pub residual: f64,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn size(vector: &[f64]) -> f64 {
    vector.iter().map(|value| value.abs()).sum()
}

impl System {
    #[inline]
    fn each_row(&self, mut visit: impl FnMut(usize, &[u32], &[f64])) {
        let mut start = 0;
        for (state, end) in self.ends.iter().map(|end| *end as usize).enumerate() {
            visit(state, &self.targets[start..end], &self.chances[start..end]);
            start = end;
        }
    }

    /// Passes on what waits at each state, in order. What goes backward is left waiting.
    #[inline]
    fn sweep(&self, waiting: &mut [f64], mut passed: impl FnMut(usize, f64)) {
        self.each_row(|state, targets, chances| {
            let flow = std::mem::take(&mut waiting[state]);
            passed(state, flow);
            targets.iter().zip(chances).for_each(|(to, chance)| waiting[*to as usize] += flow * chance);
        });
    }

    /// The vector, less what a sweep leaves of it.
    fn apply(&self, vector: &[f64], into: &mut [f64]) {
        into.copy_from_slice(vector);
        self.sweep(into, |_, _| {});
        into.iter_mut().zip(vector).for_each(|(left, own)| *left = own - *left);
    }

    fn residuals(&self, flows: &[f64]) -> Vec<f64> {
        let mut sums = vec![Sum::default(); flows.len()];
        self.each_row(|state, targets, chances| {
            sums[state].add(self.inflow[state]);
            sums[state].add(-flows[state]);
            targets.iter().zip(chances).for_each(|(to, chance)| sums[*to as usize].add(flows[state] * chance));
        });
        sums.into_iter().map(Sum::value).collect()
    }

    /// What one sweep must start from, to pass on all that these residuals come to. Gives the sweeps taken too.
    fn accelerate(
        &self,
        residuals: &[f64],
        enough: f64,
        steps: usize,
        budget: &Budget<'_>,
    ) -> Result<(Vec<f64>, usize), Refusal> {
        let [mut x, mut v, mut t] = [(); 3].map(|()| vec![0.0; residuals.len()]);
        let (mut r, mut p) = (residuals.to_vec(), residuals.to_vec());
        // The residuals start at few states, so they would make a poor shadow.
        let shadow = |vector: &[f64]| -> f64 {
            let weight = |index: usize| 1.0 + f64::from((index as u32).wrapping_mul(0x9e37_79b9) >> 24) / 64.0;
            vector.iter().enumerate().map(|(index, value)| value * weight(index)).sum()
        };
        let mut rho = shadow(&r);
        for step in 1..=steps {
            budget.go_on()?;
            self.apply(&p, &mut v);
            let alpha = rho / shadow(&v);
            if !alpha.is_finite() {
                return Ok((x, 2 * step));
            }
            r.iter_mut().zip(&v).for_each(|(r, v)| *r -= alpha * v);
            self.apply(&r, &mut t);
            let omega = Some(dot(&t, &r) / dot(&t, &t)).filter(|omega| omega.is_finite()).unwrap_or(0.0);
            for ((x, r), (p, t)) in x.iter_mut().zip(&mut r).zip(p.iter().zip(&t)) {
                *x += alpha * p + omega * *r;
                *r -= omega * t;
            }
            let before = std::mem::replace(&mut rho, shadow(&r));
            let beta = (rho / before) * (alpha / omega);
            if size(&r) <= enough || !beta.is_finite() {
                return Ok((x, 2 * step));
            }
            p.iter_mut().zip(r.iter().zip(&v)).for_each(|(p, (r, v))| *p = r + beta * (*p - omega * v));
        }
        Ok((x, 2 * steps))
    }

    /// Improves the estimate until only rounding is left, or for about this many sweeps.
    pub fn improve(
        &self,
        known: Option<Estimate>,
        mut sweeps: usize,
        budget: &Budget<'_>,
    ) -> Result<Estimate, Refusal> {
        let inflow = size(&self.inflow);
        let mut best = known.unwrap_or_else(|| Estimate { flows: vec![0.0; self.inflow.len()], residual: inflow });
        let mut residuals = self.residuals(&best.flows);
        while sweeps > 0 && best.residual > 64.0 * ROUNDING * size(&best.flows) {
            let enough = (best.residual * CUT).max(inflow * 128.0 * ROUNDING).min(best.residual / 16.0);
            let (mut waiting, taken) = self.accelerate(&residuals, enough, STEPS_IN_A_GO.min(sweeps), budget)?;
            let mut flows = best.flows.clone();
            self.sweep(&mut waiting, |state, flow| flows[state] = (flows[state] + flow).max(0.0));
            let mut left = self.residuals(&flows);
            let has_helped = size(&left) < best.residual / 2.0;
            if !has_helped {
                // Plain sweeps are slow, but cannot go wrong.
                flows.clone_from(&best.flows);
                for _ in 0..taken.max(64) {
                    budget.go_on()?;
                    self.sweep(&mut residuals, |state, flow| flows[state] = (flows[state] + flow).max(0.0));
                }
                left = self.residuals(&flows);
            }
            sweeps = sweeps.saturating_sub(taken.max(64));
            (best, residuals) = (Estimate { flows, residual: size(&left) }, left);
        }
        Ok(best)
    }
}
