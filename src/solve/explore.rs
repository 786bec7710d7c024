//! Lists the states, breadth first. Threads expand a batch of them, and their findings are then added in order, so
//! the graph is the same for any number of threads.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::bytes::{hash, make_room};
use super::expand::{Expander, Expansion, Explored, FRESH, Refinement};
use super::graph::{Edge, Graph, Node};
use super::layouts::{Layouts, PointId, Unpackable};
use super::model::{Model, Part};
use super::sharing::Sharing;
use super::size::{SAMPLE, busiest};
use super::start::Start;
use super::threads::share;
use super::walker::{Kind, Walker};
use super::{Budget, Excess, Refusal, Stage};

/// In states.
const LARGEST_BATCH: usize = 1 << 15;
const JOBS_IN_A_BATCH: usize = 64;
const SMALLEST_JOB: usize = 16;
/// A batch whose findings take more bytes is begun again, in smaller parts.
const BATCH_BYTES: usize = 128 << 20;
const LESSONS_OF_A_JOB: usize = 64;
/// Once this many states have been explored in vain, all rows of a variable are taken to be live together.
const PATIENCE: usize = 500_000;
/// Of the states that are stored only because play has gone on long without a draw or a choice: how many there may
/// be, and which part of the limit on work they may take.
const MOST_RESTS: usize = 1_000_000;
const SHARE_OF_RESTS: u64 = 8;
/// What solving takes, beyond the graph.
const BYTES_TO_SOLVE_A_NODE: usize = 64;
const BYTES_TO_SOLVE_AN_EDGE: usize = 8;

/// How far exploring had got before a batch.
#[derive(Clone, Copy, Default)]
struct Bookmark {
    expanded: usize,
    found: usize,
    rests: usize,
    /// The number of steps from the start to the next node, and where the nodes of that depth end.
    depth: usize,
    depth_ends: usize,
}

pub struct Explorer {
    pub layouts: Layouts,
    pub graph: Graph,
    has_fractions: bool,
    now: Bookmark,
    batches: Vec<Bookmark>,
    wasted: usize,
    /// Of the batches that have been added.
    pub work: u64,
    work_from_rests: u64,
    sharing: Sharing,
    /// No node below this has been taken back since it was last set.
    pub kept: usize,
    /// The parts that a handover may have left changed.
    pub handed_over: BTreeSet<Part>,
}

impl Explorer {
    pub fn new(layouts: Layouts, has_fractions: bool) -> Self {
        Self {
            layouts,
            graph: Graph::default(),
            has_fractions,
            now: Bookmark::default(),
            batches: Vec::new(),
            wasted: 0,
            work: 0,
            work_from_rests: 0,
            sharing: Sharing::default(),
            kept: 0,
            handed_over: BTreeSet::new(),
        }
    }

    pub fn is_done(&self) -> bool {
        self.graph.ends.len() == self.graph.len()
    }

    /// In steps from the start.
    pub fn depth(&self) -> usize {
        self.now.depth
    }

    /// Adds all that can be reached from the start, or goes on until there is enough. Gives the start's node.
    pub fn explore(
        &mut self,
        model: &Model,
        start: &Start,
        budget: &Budget<'_>,
        is_enough: impl Fn(&Self) -> bool,
    ) -> Result<Node, Refusal> {
        let (mut expanders, mut size, mut root) = (Vec::new(), 1, None);
        loop {
            let node = *root.get_or_insert_with(|| self.add_start(model, start));
            if self.is_done() || is_enough(self) {
                self.handed_over.extend(expanders.iter().flat_map(|own: &Expander<'_>| &own.walker.memory.handed_over));
                return Ok(node);
            }
            self.refuse_excess(budget).map_err(|refusal| self.with_busiest(model, refusal))?;
            let nodes = self.graph.ends.len()..self.graph.len().min(self.graph.ends.len() + size);
            let wanted = budget.threads.min(nodes.len().div_ceil(SMALLEST_JOB));
            expanders.resize_with(wanted.max(expanders.len()), || Expander::new(model, &self.layouts));
            let context = self.context(start, budget);
            let expanded = expand(context, &mut expanders, nodes.clone());
            let Some(mut findings) = expanded.map_err(|refusal| self.with_busiest(model, refusal))? else {
                size = nodes.len().div_ceil(8);
                continue;
            };
            let mut refinements: Vec<Refinement> =
                findings.iter_mut().flat_map(|found| found.refinements.drain(..)).collect();
            if refinements.is_empty() {
                self.add(findings);
                model.meter.earn(nodes.len(), budget);
                size = LARGEST_BATCH.min(size + size / 2 + 1);
                (budget.progress)(Stage::Exploring { done: self.graph.ends.len(), found: self.graph.len() });
                refinements.extend(self.sharing.take_shared().into_iter().map(Refinement::Stored));
            }
            if !refinements.is_empty() {
                self.handed_over.extend(expanders.iter().flat_map(|own| &own.walker.memory.handed_over));
                self.learn(model, refinements);
                expanders.clear();
                root = None;
            }
        }
    }

    pub fn context<'c>(&'c self, start: &'c Start, budget: &'c Budget<'c>) -> Explored<'c> {
        Explored { start, layouts: &self.layouts, graph: &self.graph, budget, has_fractions: self.has_fractions }
    }

    fn add_start(&mut self, model: &Model, start: &Start) -> Node {
        let (mut walker, mut key) = (Walker::new(model, &self.layouts.changing), Vec::new());
        walker.begin(start);
        while let Err(Unpackable::NewPoint) = walker.pack(start.kind, &self.layouts, &mut key) {
            self.layouts.add_point(&key, self.batches.len());
        }
        self.graph.keys.add(&key, hash(&key))
    }

    fn refuse_excess(&self, budget: &Budget<'_>) -> Result<(), Refusal> {
        let (graph, nodes, edges) = (&self.graph, self.graph.len(), self.graph.edges.len());
        let bytes = graph.size() + nodes * BYTES_TO_SOLVE_A_NODE + edges * BYTES_TO_SOLVE_AN_EDGE;
        if self.now.rests > MOST_RESTS || self.work_from_rests > budget.work / SHARE_OF_RESTS {
            Err(Refusal::Spinning(None))
        } else if nodes > budget.states.min(FRESH as usize / 2) {
            Err(Refusal::TooLarge(Excess::States, None))
        } else if bytes > budget.bytes || edges > FRESH as usize {
            Err(Refusal::TooLarge(Excess::Memory, None))
        } else {
            Ok(())
        }
    }

    fn with_busiest(&self, model: &Model, refusal: Refusal) -> Refusal {
        let (graph, nodes) = (&self.graph, self.graph.len());
        let sample = (0..nodes as Node).step_by(nodes.div_ceil(SAMPLE)).map(|node| graph.keys.get(node));
        match refusal {
            Refusal::TooLarge(Excess::Draw(_), _) => refusal,
            Refusal::TooLarge(excess, _) => Refusal::TooLarge(excess, busiest(model, &self.layouts, sample)),
            Refusal::Spinning(_) => Refusal::Spinning(busiest(model, &self.layouts, sample)),
            _ => refusal,
        }
    }

    fn add(&mut self, findings: Vec<Expansion>) {
        self.batches.push(self.now);
        let graph = &mut self.graph;
        for found in findings {
            let (first_new, first_edge) = (graph.len() as Node, graph.edges.len() as u32);
            let fresh = (0..found.fresh.len() as u32).map(|number| found.fresh.get(number));
            let nodes: Vec<Node> = fresh.map(|key| graph.keys.add(key, hash(key))).collect();
            self.now.rests += (first_new..graph.len() as Node).filter(|node| graph.kind(*node) == Kind::Rest).count();
            let labels: Vec<u32> = found.labels.into_iter().map(|label| graph.add_label(label)).collect();
            make_room(&mut graph.edges, found.edges.len());
            graph.edges.extend(found.edges.iter().map(|edge| Edge {
                to: if edge.to & FRESH == 0 { edge.to } else { nodes[(edge.to ^ FRESH) as usize] },
                label: labels[edge.label as usize],
            }));
            graph.ends.extend(found.nodes.iter().map(|(end, _)| first_edge + end));
            graph.choosers.extend(found.nodes.iter().map(|(_, chooser)| chooser));
            self.work += found.work;
            self.work_from_rests += found.work_from_rests;
            graph.depth = graph.depth.max(found.depth);
            found.samples.into_iter().for_each(|(point, hash)| self.sharing.note(point, hash));
        }
        (self.now.expanded, self.now.found) = (graph.ends.len(), graph.len());
        if self.now.expanded >= self.now.depth_ends {
            (self.now.depth, self.now.depth_ends) = (self.now.depth + 1, self.now.found);
        }
    }

    /// Takes back every batch that may have made a key which now has too little in it.
    fn learn(&mut self, model: &Model, refinements: Vec<Refinement>) {
        let mut first_wrong = None;
        for refinement in refinements {
            let wrong = match refinement {
                Refinement::NewPoint(point) => {
                    self.layouts.add_point(&point, self.batches.len());
                    continue;
                }
                Refinement::Stored(point) => {
                    self.layouts.layouts[point as usize].is_stored = true;
                    // Counting expands each state again, and must then come to the same edges.
                    if !model.criterion.counts {
                        continue;
                    }
                    self.layouts.layouts[point as usize].first_batch
                }
                Refinement::Live(point, part) => self.make_live(model, point, part),
                Refinement::Changing(list) => {
                    self.layouts.changing[list as usize] = true;
                    0
                }
            };
            first_wrong = Some(wrong.min(first_wrong.unwrap_or(wrong)));
        }
        if let Some(batch) = first_wrong {
            self.go_back_to(batch);
        }
    }

    /// Gives the point's first batch.
    fn make_live(&mut self, model: &Model, point: PointId, part: Part) -> usize {
        self.layouts.make_live(point, part);
        if self.wasted > PATIENCE
            && part < model.first_list()
            && let Some((place, _)) = model.homes.get(&part)
        {
            model.base.state.addresses(*place).for_each(|row| _ = self.layouts.make_live(point, row as Part));
        }
        self.layouts.layouts[point as usize].first_batch
    }

    pub fn go_back_to(&mut self, batch: usize) {
        let (graph, before) = (&mut self.graph, self.batches.get(batch).copied().unwrap_or(self.now));
        self.wasted += graph.ends.len() - before.expanded;
        self.batches.truncate(batch);
        self.sharing = Sharing::default();
        self.layouts.layouts.iter_mut().for_each(|layout| layout.first_batch = layout.first_batch.min(batch));
        graph.keys.truncate(before.found);
        graph.ends.truncate(before.expanded);
        graph.choosers.truncate(before.expanded);
        graph.edges.truncate(graph.ends.last().map_or(0, |end| *end as usize));
        (self.now, self.kept) = (before, self.kept.min(before.found));
    }

    /// How often each counter is expected to count, given the visits to each node.
    pub fn counts(
        &self,
        model: &Model,
        start: &Start,
        visits: &[f64],
        budget: &Budget<'_>,
    ) -> Result<Vec<f64>, Refusal> {
        // The same work has been within the limit once.
        let budget = &Budget { work: u64::MAX, ..*budget };
        model.meter.fill(budget);
        let context = Explored { has_fractions: false, ..self.context(start, budget) };
        let mut expanders = Vec::from_iter((0..budget.threads).map(|_| Expander::new(model, &self.layouts)));
        let (nodes, blank) = (self.graph.ends.len(), vec![0.0; model.base.observer.counts.len()]);
        let size = nodes.div_ceil(JOBS_IN_A_BATCH).max(LARGEST_BATCH / JOBS_IN_A_BATCH);
        let counted = share(&mut expanders, nodes.div_ceil(size), |expander, job| {
            let mut counts = blank.clone();
            for node in (job * size..nodes.min((job + 1) * size)).filter(|node| visits[*node] > 0.0) {
                expander.expand(context, node as Node, &mut Expansion::default())?;
                expander.count(&self.graph, node as Node, visits[node], &mut counts);
            }
            Ok(counts)
        });
        counted.into_iter().try_fold(blank, |all, own| Ok(all.iter().zip(own?).map(|(a, b)| a + b).collect()))
    }
}

/// `None` if the findings take too much room.
fn expand(
    context: Explored<'_>,
    expanders: &mut [Expander<'_>],
    nodes: Range<usize>,
) -> Result<Option<Vec<Expansion>>, Refusal> {
    let (size, bytes) = (nodes.len().div_ceil(JOBS_IN_A_BATCH).max(SMALLEST_JOB), AtomicUsize::new(0));
    let is_too_much = || nodes.len() > 1 && bytes.load(Ordering::Relaxed) > BATCH_BYTES;
    let findings = share(expanders, nodes.len().div_ceil(size), |expander, job| {
        let (mut found, mut counted) = (Expansion::default(), 0);
        for node in nodes.clone().skip(job * size).take(size) {
            if found.refinements.len() > LESSONS_OF_A_JOB || is_too_much() {
                break;
            }
            let before = expander.walker.work;
            expander.expand(context, node as Node, &mut found)?;
            found.work += expander.walker.work - before;
            if context.graph.kind(node as Node) == Kind::Rest {
                found.work_from_rests += expander.walker.work - before;
            }
            let own = found.fresh.size() + found.edges.capacity() * size_of::<Edge>();
            if own > counted {
                bytes.fetch_add(own - std::mem::replace(&mut counted, own), Ordering::Relaxed);
            }
        }
        expander.walker.pay(context.budget)?;
        Ok(found)
    });
    if is_too_much() { Ok(None) } else { findings.into_iter().collect::<Result<_, _>>().map(Some) }
}
