//! Which events raise which.

use indexmap::IndexSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::{EventId, Game};

impl Game {
    /// The events that this one's own rules may raise.
    pub fn raised_by(&self, event: EventId) -> IndexSet<EventId> {
        let mut raised = IndexSet::new();
        self.visit_event(event, &mut |statement| raised.extend(statement.raises()));
        raised
    }

    /// These events, and all that their rules may raise, directly or through others.
    pub fn reachable_from(&self, events: impl IntoIterator<Item = EventId>) -> IndexSet<EventId> {
        let mut reached: IndexSet<EventId> = events.into_iter().collect();
        let mut done = 0;
        while let Some(&event) = reached.get_index(done) {
            reached.extend(self.raised_by(event));
            done += 1;
        }
        reached
    }

    /// For each event, whether it may be raised while it is running.
    pub fn recursive_events(&self) -> Vec<bool> {
        let events = (0..self.events.len()).map(EventId::from);
        let edges = events.flat_map(|event| self.raised_by(event).into_iter().map(move |raised| (event.0, raised.0)));
        let graph = DiGraph::<(), ()>::from_edges(edges);
        let mut is_recursive = vec![false; self.events.len()];
        for circle in kosaraju_scc(&graph) {
            for event in &circle {
                is_recursive[event.index()] = circle.len() > 1 || graph.contains_edge(*event, *event);
            }
        }
        is_recursive
    }
}
