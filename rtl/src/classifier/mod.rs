//! The classifier engine: a sample's bytes in, its label and margin out, and learning on chip.

mod encoder;
mod learner;
mod level_code;
mod model;
mod module;
mod scorer;
mod stimulus;
mod taps;

use bitvec::prelude::*;
use kenyon_golden::Generator;
use kenyon_golden::classifier::{Answer, Classes, Classifier, Encoding};

use crate::builder::Bits;
use crate::protocol::{Field, Message, Payload, WORD_BITS};
use crate::{
    Datapath, Engine, Error, Fingerprint, Hardware, Model, Module, Protocol, Request, Stimulus,
};

/// Classifies the sample that it carries.
pub const CLASSIFY: u8 = 1;
/// Learns that its sample has the label in the argument.
pub const LEARN: u8 = 2;
/// Reads the word of counters at the address in the argument.
pub const READ_COUNTERS: u8 = 3;
/// Reads the age of the class in the argument.
pub const READ_AGE: u8 = 4;
/// The label when no class has been taught.
pub const NO_LABEL: u32 = u32::MAX;
/// The low bits of an argument that hold a label. For a sample of free length, the number of
/// unused bytes in its last beat lies above them.
pub const LABEL_BITS: usize = 16;

/// Up to this size a design may be meant for an iCE40, where wide words run out of block RAM.
const SMALL_CLASS_BITS: usize = 128 << 10;

/// Encodes a sample and finds its nearest class, exactly as a [`Classifier`] does.
#[derive(Clone, Debug)]
pub struct ClassifierEngine {
    classifier: Classifier,
    /// The class vectors' path: a lane for each bit plane, fed a word at a time by the encoder.
    path: Datapath,
    prefix: String,
    protocol: Protocol,
}

impl ClassifierEngine {
    /// The hardware for `classifier`, which learns if that does.
    pub fn new(classifier: Classifier, hardware: &Hardware) -> Result<Self, Error> {
        let classes = classifier.classes();
        let usual_word_bits = match classes.memory_bits() {
            ..=SMALL_CLASS_BITS => {
                (64 / usize::from(classes.counter_bits()).next_power_of_two()).min(32)
            }
            _ => 32,
        };
        let word_bits = hardware.word_bits.unwrap_or(usual_word_bits);
        Error::require(
            [8, 16, 32, 64].contains(&word_bits),
            "word_bits",
            "8, 16, 32 or 64 in a classifier",
        )?;
        for (key, value) in [("lanes", hardware.lanes), ("queries", hardware.queries)] {
            Error::require(value.unwrap_or(1) == 1, key, "1 in a classifier")?;
        }
        Datapath::check_memory(classes.memory_bits())?;
        let path = Datapath {
            dim: classifier.dim(),
            word_bits,
            lanes: classes.bits.into(),
            stream_bits: word_bits,
        };

        // A sample of free length travels as any number of vectors of one beat.
        let (stream_bits, encoding) = (hardware.stream_bits()?, classifier.encoder().encoding());
        let longest = *encoding.lengths().end();
        let (vector_bits, sample) = match encoding {
            Encoding::Ngram(_) => (
                stream_bits,
                Payload::Text {
                    longest,
                    unused_at: LABEL_BITS,
                },
            ),
            _ => (8 * longest, Payload::Sample { bytes: longest }),
        };
        let protocol = Protocol {
            stream_bits,
            vector_bits,
            messages: messages(classes, &path, sample),
            hash: hash(&classifier),
        };
        Ok(Self {
            classifier,
            path,
            prefix: hardware.prefix()?,
            protocol,
        })
    }

    /// The dimensions that are compared with a class in one cycle.
    pub fn word_bits(&self) -> usize {
        self.path.word_bits
    }

    /// Requests that classify each of `samples`.
    pub fn classify_requests<S: AsRef<[u8]>>(&self, samples: &[S]) -> Result<Vec<Request>, Error> {
        samples
            .iter()
            .map(|sample| self.sample_request(CLASSIFY, sample.as_ref(), 0))
            .collect()
    }

    /// Requests that teach each of `samples` with its label. Their replies start with the answer
    /// from before the lesson.
    pub fn learn_requests<S: AsRef<[u8]>>(
        &self,
        samples: &[S],
        labels: &[usize],
    ) -> Result<Vec<Request>, Error> {
        let lessons = samples.iter().zip(labels);
        lessons
            .map(|(sample, &label)| self.sample_request(LEARN, sample.as_ref(), label))
            .collect()
    }

    /// Requests for the whole state of learning: every age, then every word of counters.
    pub fn read_requests(&self) -> Vec<Request> {
        let reads = |code, count| {
            (0..count as u32).map(move |argument| Request {
                code,
                argument,
                vectors: Vec::new(),
            })
        };
        reads(READ_AGE, self.count())
            .chain(reads(READ_COUNTERS, self.depth()))
            .collect()
    }

    /// The answer in the body of a reply to a sample.
    pub fn answer(&self, body: &[u32]) -> Result<Option<Answer>, Error> {
        match *body {
            [NO_LABEL, _, ..] => Ok(None),
            [label, margin, ..] if (label as usize) < self.count() => Ok(Some(Answer {
                label: label as usize,
                margin,
            })),
            _ => Err(Error::MalformedReply),
        }
    }

    /// The classes in the bodies of the replies to [`read_requests`](Self::read_requests).
    pub fn classes(&self, bodies: &[Vec<u32>]) -> Result<Classes, Error> {
        let (ages, words) = bodies
            .split_at_checked(self.count())
            .ok_or(Error::MalformedReply)?;
        let pieces = self.memory_width().div_ceil(WORD_BITS);
        if words.len() != self.depth()
            || words.iter().any(|word| word.len() != pieces)
            || ages.iter().any(|age| age.len() != 1)
        {
            return Err(Error::MalformedReply);
        }
        let mut classes = self.classifier.classes().clone();
        classes.ages = ages.iter().map(|age| age[0] as u8).collect();
        for (address, word) in words.iter().enumerate() {
            let fields = word.view_bits::<Lsb0>().chunks(self.counter_bits());
            for (counter, field) in classes.counters[self.counters_at(address)]
                .iter_mut()
                .zip(fields)
            {
                *counter = field.load_le();
            }
        }
        Ok(classes)
    }

    fn sample_request(&self, code: u8, sample: &[u8], label: usize) -> Result<Request, Error> {
        let lengths = self.encoding().lengths();
        if !lengths.contains(&sample.len()) {
            return Err(Error::InputSize {
                unit: "bytes",
                expected: *lengths.end(),
                found: sample.len(),
            });
        }
        let vector_bytes = self.protocol.vector_bits / 8;
        let unused = sample.len().next_multiple_of(vector_bytes) - sample.len();
        Ok(Request {
            code,
            argument: (unused << LABEL_BITS | label.min((1 << LABEL_BITS) - 1)) as u32,
            vectors: sample.chunks(vector_bytes).map(<[u8]>::to_vec).collect(),
        })
    }

    fn encoding(&self) -> Encoding {
        self.classifier.encoder().encoding()
    }

    fn has_free_length(&self) -> bool {
        matches!(self.encoding(), Encoding::Ngram(_))
    }

    fn count(&self) -> usize {
        self.classifier.classes().count()
    }

    fn counter_bits(&self) -> usize {
        self.classifier.classes().counter_bits().into()
    }

    fn memory_width(&self) -> usize {
        self.path.word_bits * self.counter_bits()
    }

    fn depth(&self) -> usize {
        self.count() * self.path.folds()
    }

    /// Which of [`Classes::counters`] the memory holds at `address`: the layout of an item store.
    fn counters_at(&self, address: usize) -> std::ops::Range<usize> {
        let (class, fold, dim) = (
            address % self.count(),
            address / self.count(),
            self.path.dim.get(),
        );
        class * dim + fold * self.path.word_bits
            ..class * dim + dim.min((fold + 1) * self.path.word_bits)
    }

    fn memory_word(&self, classes: &Classes, address: usize) -> Bits {
        let mut word = Bits::repeat(false, self.memory_width());
        for (field, &counter) in word
            .chunks_mut(self.counter_bits())
            .zip(&classes.counters[self.counters_at(address)])
        {
            field.store_le(counter);
        }
        word
    }
}

fn messages(classes: &Classes, path: &Datapath, sample: Payload) -> Vec<Message> {
    let label = Field::word(
        "label",
        "the nearest class, or 0xffffffff if none has been taught",
    );
    let margin = Field::word("margin", "how much farther the next class is");
    let classify = Message::new("classify", CLASSIFY, "Finds the class of a sample")
        .carrying(sample)
        .answered_by([label, margin]);
    if classes.learning.is_none() {
        return vec![classify];
    }
    let rounds = Field::word("rounds", "the times that the class moved");
    let pieces = (path.word_bits * usize::from(classes.counter_bits())).div_ceil(WORD_BITS);
    let counters = Field::run("counters", pieces, "packed from the low end");
    let age = Field::word("age", "0 if it was never taught");
    vec![
        classify,
        Message::new(
            "learn",
            LEARN,
            "Answers as classify does, then learns the sample",
        )
        .with_argument("label", classes.count() - 1)
        .carrying(sample)
        .answered_by([label, margin, rounds]),
        Message::new(
            "read counters",
            READ_COUNTERS,
            "Reads word `address / classes` of class `address % classes`",
        )
        .with_argument("address", classes.count() * path.folds() - 1)
        .answered_by([counters]),
        Message::new(
            "read age",
            READ_AGE,
            "Reads how far a class has been taught",
        )
        .with_argument("label", classes.count() - 1)
        .answered_by([age]),
    ]
}

fn hash(classifier: &Classifier) -> u64 {
    let (encoder, classes) = (classifier.encoder(), classifier.classes());
    let settings = match encoder.encoding() {
        Encoding::Projection(p) => {
            let period = p.period.unwrap_or(0) as usize;
            vec![
                0,
                p.features,
                p.taps,
                p.stride,
                p.curve as usize,
                p.centre.into(),
                p.gain.into(),
                period,
            ]
        }
        Encoding::Record(record) => vec![1, record.features, record.code as usize],
        Encoding::Ngram(ngram) => vec![2, ngram.n, ngram.max_length, ngram.blur.into()],
    };
    let margin = classes
        .learning
        .map_or(u64::MAX, |learning| learning.margin.into());
    Fingerprint::new("classifier")
        .numbers(settings.into_iter().map(|setting| setting as u64))
        .numbers([
            encoder.dim().get() as u64,
            encoder.seed(),
            classes.bits.into(),
            margin,
        ])
        .bytes(&[classes.counter_bits()])
        .bytes(&classes.ages)
        .bytes(&classes.counters)
        .finish()
}

impl Engine for ClassifierEngine {
    fn protocol(&self) -> &Protocol {
        &self.protocol
    }

    fn prefix(&self) -> &str {
        &self.prefix
    }

    fn module(&self) -> Module {
        module::classifier(self)
    }

    fn model(&self) -> Box<dyn Model + '_> {
        Box::new(model::ClassifierModel::new(self))
    }

    fn stimulus(&self, generator: &mut Generator) -> Stimulus {
        stimulus::stimulus(self, generator)
            .expect("the samples have lengths that the encoder takes")
    }

    fn only_reads(&self, code: u8) -> bool {
        code != LEARN
    }

    fn handover(&self) -> Vec<Request> {
        let learns = self.protocol.message(LEARN);
        learns.map_or_else(Vec::new, |_| self.read_requests())
    }

    fn longest_request(&self) -> u64 {
        model::longest_request(self)
    }

    fn samples(&self, request: &Request) -> usize {
        request.vectors.len().min(1)
    }
}
