//! The variables and resources of one run.

use typeshade_ir::layout::Rules;
use typeshade_ir::*;
use typeshade_runtime::{Bindings, Resource, encode, validate};

use crate::code::{Offset, lanes_of};
use crate::program::Program;
use crate::races::Races;
use crate::trace::{Access, AccessKind};

/// A place whose indices have been checked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    /// The number of its global, or `None` among the lanes of the invocation itself.
    pub(crate) global: Option<usize>,
    pub(crate) at: Offset,
}

impl Place {
    pub(crate) fn own(lanes: usize) -> Place {
        Place { global: None, at: Offset { lanes, bytes: 0 } }
    }

    pub(crate) fn advance(&mut self, by: Offset, times: usize) {
        self.at.lanes += by.lanes * times;
        self.at.bytes += by.bytes * times;
    }
}

/// Where a global lives.
#[derive(Debug)]
enum Home {
    Constant,
    /// An override or a workgroup variable.
    Lanes(Vec<Literal>),
    /// At a lane of each invocation.
    Private(usize),
    /// At a position among the bindings.
    Lent(usize),
}

pub(crate) struct Memory<'a, 'b> {
    program: &'a Program,
    bindings: &'a mut Bindings<'b>,
    /// By position in the module. A global that the job does not reach passes for a constant.
    homes: Vec<Home>,
    /// The private variables of a new invocation.
    pub(crate) private: Vec<Literal>,
    /// Every access to a buffer, if they are being recorded.
    pub(crate) trace: Option<Vec<Access>>,
    /// Whoever looks for data races.
    pub(crate) races: Option<Races<'a>>,
    /// The invocation that is running.
    pub(crate) invocation: [u32; 3],
}

impl<'a, 'b> Memory<'a, 'b> {
    pub(crate) fn new(
        program: &'a Program,
        function: &Function,
        bindings: &'a mut Bindings<'b>,
    ) -> Self {
        let mut private = Vec::new();
        let mut home = |Declared { global, .. }: &Declared| match &global.kind {
            _ if !function.signature.effects.uses.contains(global.id) => Home::Constant,
            GlobalKind::Override(_) => {
                Home::Lanes(vec![validate::override_value(global, bindings)])
            }
            GlobalKind::Workgroup { .. } => {
                let mut lanes = Vec::new();
                push_zero(&validate::workgroup_type(global, bindings), &mut lanes);
                Home::Lanes(lanes)
            }
            GlobalKind::Private(first) => {
                let start = private.len();
                match first {
                    Some(value) => private.extend(lanes_of(value)),
                    None => push_zero(&global.ty, &mut private),
                }
                Home::Private(start)
            }
            _ => validate::position_of(bindings, global.id).map_or(Home::Constant, Home::Lent),
        };
        let homes = program.module.globals.values().map(&mut home).collect();
        Memory { program, bindings, homes, private, trace: None, races: None, invocation: [0; 3] }
    }

    pub(crate) fn bindings(&self) -> &Bindings<'b> {
        self.bindings
    }

    pub(crate) fn clear_workgroup(&mut self) {
        for (home, declared) in self.homes.iter_mut().zip(self.program.module.globals.values()) {
            if let (Home::Lanes(lanes), GlobalKind::Workgroup { .. }) =
                (home, &declared.global.kind)
            {
                lanes.iter_mut().for_each(|lane| *lane = Literal::from_bits(lane.scalar(), 0));
            }
        }
    }

    pub(crate) fn place_of(&self, global: usize) -> Place {
        match self.homes[global] {
            Home::Private(start) => Place::own(start),
            _ => Place { global: Some(global), at: Offset::default() },
        }
    }

    /// What the host lent for a global.
    pub(crate) fn resource(&mut self, global: usize) -> Option<&mut Resource<'b>> {
        let Home::Lent(at) = self.homes[global] else { return None };
        Some(&mut self.bindings[at].1)
    }

    /// The bytes from a place to the end of its buffer, if it lies in one.
    fn bytes(&self, place: Place) -> Option<&[u8]> {
        let Home::Lent(at) = self.homes[place.global?] else { return None };
        Some(&self.bindings[at].1.bytes()?[place.at.bytes..])
    }

    /// The lanes from a place to the end of its home, which is no buffer.
    fn lanes<'s>(&'s self, place: Place, own: &'s [Literal]) -> &'s [Literal] {
        let all = match place.global.map(|global| (global, &self.homes[global])) {
            None => own,
            Some((_, Home::Lanes(lanes))) => lanes,
            Some((global, _)) => &self.program.constants[global],
        };
        &all[place.at.lanes..]
    }

    /// The length of the unsized array at a place.
    pub(crate) fn length(&self, place: Place, stride: Offset) -> u32 {
        match self.bytes(place) {
            Some(bytes) => (bytes.len() / stride.bytes) as u32,
            None => (self.lanes(place, &[]).len() / stride.lanes.max(1)) as u32,
        }
    }

    /// Whether a job has a value for a global.
    pub(crate) fn holds(&self, global: usize) -> bool {
        let declared = &self.program.module.globals[global].global;
        declared.kind != GlobalKind::Handle
            && (declared.constant().is_some() || !matches!(self.homes[global], Home::Constant))
    }

    /// The value at a place, which may be of a type that shader code cannot copy.
    pub(crate) fn value(&self, place: Place, ty: &Type, own: &[Literal]) -> Value {
        if let Some(bytes) = self.bytes(place) {
            return encode::read(bytes, ty, Rules::Storage);
        }
        let lanes = self.lanes(place, own);
        let ty = match (ty.part_count(), ty.part(0)) {
            (None, Some(element)) => {
                let length = lanes.len() / element.lane_count().max(1);
                &Type::array(element, Some(length as u32))
            }
            _ => ty,
        };
        eval::from_lanes(ty, &mut lanes.iter().copied())
    }

    /// Appends the lanes at a place to a stack.
    #[inline]
    pub(crate) fn load(
        &self,
        place: Place,
        (ty, count): (&Type, usize),
        own: &[Literal],
        stack: &mut Vec<Literal>,
    ) {
        match self.bytes(place) {
            Some(bytes) => encode::for_each_lane(ty, (0, 0), Rules::Storage, &mut |at, scalar| {
                stack.push(encode::read_lane(&bytes[at..], scalar));
            }),
            None => stack.extend_from_slice(&self.lanes(place, own)[..count]),
        }
    }

    #[inline]
    pub(crate) fn store(
        &mut self,
        place: Place,
        ty: &Type,
        own: &mut [Literal],
        value: &[Literal],
    ) {
        let lanes = match place.global.map(|global| &mut self.homes[global]) {
            None => own,
            Some(Home::Lanes(lanes)) => lanes,
            Some(Home::Lent(at)) if let Resource::BytesMut(bytes) = &mut self.bindings[*at].1 => {
                let mut lanes = value.iter();
                return encode::for_each_lane(
                    ty,
                    (place.at.bytes, 0),
                    Rules::Storage,
                    &mut |at, _| {
                        encode::write_lane(
                            &mut bytes[at..],
                            *lanes.next().expect("a value of the type"),
                        );
                    },
                );
            }
            Some(_) => unreachable!("a job is refused if it writes what is not lent mutably"),
        };
        lanes[place.at.lanes..][..value.len()].copy_from_slice(value);
    }

    /// Notes an access, if those are being recorded.
    #[inline]
    pub(crate) fn record(&mut self, place: Place, ty: &Type, kind: AccessKind) {
        if let (Some(trace), Some(global)) = (&mut self.trace, place.global)
            && matches!(self.homes[global], Home::Lent(_))
        {
            let bytes = place.at.bytes..place.at.bytes + ty.layout(Rules::Storage).size as usize;
            let global = self.program.module.globals[global].global.id;
            trace.push(Access { invocation: self.invocation, global, bytes, kind });
        }
    }
}

pub(crate) fn push_zero(ty: &Type, lanes: &mut Vec<Literal>) {
    let mut push = |_, scalar| lanes.push(Literal::from_bits(scalar, 0));
    encode::for_each_lane(ty, (0, 0), Rules::Storage, &mut push);
}
