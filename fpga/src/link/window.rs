//! Which requests are on their way, and how many more may be.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use kenyon_rtl::Packet;
use kenyon_rtl::protocol::WORD_BITS;

use super::frame::{Frame, Kind, NUMBER_BITS, wrapped};
use crate::shell::store::DEPTH;

/// Bytes that may follow the oldest unanswered request, which itself goes straight to the engine.
/// The rest of the shell's queue is left for recalls.
pub(crate) const AHEAD: usize = DEPTH - 32;

/// The log's first byte is always a flag.
const LOG: usize = DEPTH - 1;

/// With the 25 replies that the log can hold, these have numbers that all differ.
const MOST_IN_FLIGHT: u64 = 1 << (NUMBER_BITS - 1);

/// What the host knows of a shell from one exchange to the next.
#[derive(Default)]
pub(super) struct Session {
    /// The codes of requests that may be asked twice.
    pub reading_codes: BTreeSet<u8>,
    pub next_number: u64,
    /// The longest reply to each code so far, refusals aside.
    reply_bytes: BTreeMap<u8, usize>,
}

/// A request that has its number for good, and no reply yet.
struct Flying {
    index: usize,
    number: u64,
    frame: Vec<u8>,
    written: usize,
}

/// One exchange's requests, from waiting to answered.
pub(super) struct Window<'a> {
    session: &'a mut Session,
    requests: &'a [Packet],
    waiting: VecDeque<usize>,
    flying: VecDeque<Flying>,
    replies: BTreeMap<usize, Packet>,
    delivered: usize,
}

impl<'a> Window<'a> {
    pub fn new(session: &'a mut Session, requests: &'a [Packet]) -> Self {
        Self {
            session,
            requests,
            waiting: (0..requests.len()).collect(),
            flying: VecDeque::new(),
            replies: BTreeMap::new(),
            delivered: 0,
        }
    }

    pub fn is_done(&self) -> bool {
        self.delivered == self.requests.len()
    }

    /// The bytes that the shell now has room for.
    pub fn release(&mut self) -> Vec<u8> {
        let (mut bytes, mut room, mut place) = (Vec::new(), AHEAD, 0);
        while room > 0 && (place < self.flying.len() || self.launch()) {
            let request = &mut self.flying[place];
            let mut allowed = request.frame.len();
            if place > 0 {
                allowed = allowed.min(room);
                room -= allowed;
            }
            bytes.extend(
                request
                    .frame
                    .get(request.written..allowed)
                    .unwrap_or_default(),
            );
            request.written = request.written.max(allowed);
            place += 1;
        }
        bytes
    }

    /// Takes a reply, unless it is an old one. Tells how many requests before it still have none.
    pub fn accept(&mut self, reply: Frame) -> Option<usize> {
        let is_answered = |request: &Flying| wrapped(request.number + 1) == reply.number;
        let place = self.flying.iter().position(is_answered)?;
        let index = self.flying.remove(place)?.index;
        if reply.body.len() > WORD_BITS / 8 {
            let longest = self
                .session
                .reply_bytes
                .entry(self.code(index))
                .or_default();
            *longest = reply.body.len().max(*longest);
        }
        self.replies.insert(index, reply.body);
        Some(place)
    }

    /// The next reply in the order of the requests, if it has come.
    pub fn deliver(&mut self) -> Option<Packet> {
        let reply = self.replies.remove(&self.delivered)?;
        self.delivered += 1;
        Some(reply)
    }

    /// Prepares to send again all that has no reply, now that the shell has run `count` requests.
    /// Fails if one of those has no reply and must not run twice.
    pub fn rewind(&mut self, count: u64) -> bool {
        let oldest = self.flying.front().map_or(0, |request| request.number);
        let count = oldest + wrapped(count.wrapping_sub(oldest));
        let ran = self
            .flying
            .partition_point(|request| request.number < count);
        if !self
            .flying
            .range(..ran)
            .all(|request| self.only_reads(request.index))
        {
            return false;
        }
        for request in self.flying.drain(..ran).rev() {
            self.waiting.push_front(request.index);
        }
        self.flying
            .iter_mut()
            .for_each(|request| request.written = 0);
        true
    }

    /// Gives the next request its number, if it may join those in flight.
    fn launch(&mut self) -> bool {
        let Some(&index) = self.waiting.front().filter(|&&index| self.admits(index)) else {
            return false;
        };
        self.waiting.pop_front();
        let number = self.session.next_number;
        self.session.next_number += 1;
        self.flying.push_back(Flying {
            index,
            number,
            frame: Frame::encode(Kind::Packet, number, &self.requests[index]),
            written: 0,
        });
        true
    }

    /// A lost reply must stay within reach: by asking again with nothing changed since, or else
    /// in the log.
    fn admits(&self, index: usize) -> bool {
        let Some(oldest) = self.flying.front() else {
            return true;
        };
        let together = self
            .flying
            .iter()
            .map(|request| request.index)
            .chain([index]);
        let logged = together.map(|index| {
            let known = self.session.reply_bytes.get(&self.code(index));
            known.map_or(LOG, |&bytes| Frame::longest(bytes))
        });
        self.session.next_number - oldest.number < MOST_IN_FLIGHT
            && self.only_reads(index) == self.only_reads(oldest.index)
            && (self.only_reads(index) || logged.sum::<usize>() <= LOG)
    }

    fn only_reads(&self, index: usize) -> bool {
        self.session.reading_codes.contains(&self.code(index))
    }

    fn code(&self, index: usize) -> u8 {
        self.requests[index].first().copied().unwrap_or_default()
    }
}
