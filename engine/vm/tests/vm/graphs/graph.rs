//! Random control-flow graphs, what they compute, and their SPIR-V, which has no merge instructions.
//!
//! Each block mixes two numbers and swaps them, so phis must be copied in parallel, and it adds in a value of a block that
//! dominates it. Only edges that go forward are taken once the fuel has run out.

use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Operand};
use rspirv::spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, FunctionControl, MemoryModel,
    StorageClass,
};

pub const INVOCATIONS: u32 = 64;
const FUEL: u32 = 300;

pub struct Graph {
    /// For each block: none to return, one to jump, two to branch, or more to switch. The first leads forward.
    targets: Vec<Vec<usize>>,
    /// For each block but the first, one that dominates it.
    lenders: Vec<usize>,
}

impl Graph {
    /// `reach` is how many blocks an edge may skip. In a reducible graph, each edge that goes back leads to a dominator.
    pub fn new(seed: u64, blocks: usize, reach: usize, is_reducible: bool) -> Graph {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut targets = vec![Vec::new(); blocks];
        for block in 1..blocks {
            targets[block - 1 - random.usize(..block.min(3))].push(block);
        }
        for (block, own) in targets.iter_mut().enumerate().take(blocks - 1) {
            let count = [1, 1, 1, 2, 2, 2, 2, 4][random.usize(..8)] - usize::from(random.u8(..30) == 0);
            own.extend((own.len()..count).map(|_| random.usize(block + 1..blocks.min(block + 2 + reach))));
        }
        let forward = dominators(&targets);
        for block in (1..blocks).filter(|&block| !targets[block].is_empty()).collect::<Vec<_>>() {
            let back = match is_reducible {
                true => (0..random.usize(..4)).fold(block, |block, _| forward[block]),
                false => block - random.usize(..=reach.min(block)),
            };
            targets[block].extend((back > 0 && random.u8(..4) == 0).then_some(back));
            random.shuffle(&mut targets[block][1..]);
        }
        let dominators = dominators(&targets);
        let lender = |block| (0..random.usize(1..4)).fold(block, |block: usize, _| dominators[block]);
        Graph { lenders: (0..blocks).map(lender).collect(), targets }
    }

    /// The plain interpreter.
    pub fn run(&self, invocation: u32) -> u32 {
        let (mut mixes, mut block) = (vec![0; self.targets.len()], 0);
        let (mut first, mut second, mut fuel) = (invocation, 7, FUEL);
        loop {
            let lent = if block == 0 { 0 } else { mixes[self.lenders[block]] };
            let mix = (first ^ lent).wrapping_add(block as u32).wrapping_mul(0x9E37_79B1);
            mixes[block] = mix;
            let choice = if fuel == 0 { 0 } else { (mix >> 16) as usize };
            match &self.targets[block][..] {
                [] => return mix ^ second,
                targets => block = targets[choice % targets.len()],
            }
            (first, second, fuel) = (second, if block % 3 == 0 { first } else { mix }, fuel.saturating_sub(1));
        }
    }

    /// A compute shader that writes each invocation's result to the buffer `results`.
    pub fn spirv(&self) -> Vec<u8> {
        self.module().expect("the builder is used in order").assemble().into_iter().flat_map(u32::to_le_bytes).collect()
    }

    fn module(&self) -> Result<rspirv::dr::Module, rspirv::dr::Error> {
        let mut builder = Builder::new();
        builder.set_version(1, 3);
        builder.capability(Capability::Shader);
        builder.memory_model(AddressingModel::Logical, MemoryModel::GLSL450);
        let (void, boolean, uint) = (builder.type_void(), builder.type_bool(), builder.type_int(32, 0));
        let [index, results, element] = interface(&mut builder, uint);
        let numbers: Vec<_> =
            (0..(self.targets.len() as u32).max(FUEL + 1)).map(|it| builder.constant_bit32(uint, it)).collect();
        let (factor, signature) = (builder.constant_bit32(uint, 0x9E37_79B1), builder.type_function(void, []));
        let main = builder.begin_function(void, None, FunctionControl::NONE, signature)?;
        builder.entry_point(ExecutionModel::GLCompute, main, "main", [index]);
        builder.execution_mode(main, ExecutionMode::LocalSize, [INVOCATIONS, 1, 1]);

        // For each block: its label, the two numbers and the fuel as it gets them, its mix, and the fuel that it leaves.
        let mut ids: Vec<[u32; 6]> = self.targets.iter().map(|_| [(); 6].map(|()| builder.id())).collect();
        (ids[0][2], ids[0][3]) = (numbers[7], numbers[FUEL as usize]);
        let mut sources = vec![std::collections::BTreeSet::new(); ids.len()];
        self.targets
            .iter()
            .enumerate()
            .for_each(|(from, targets)| targets.iter().for_each(|&to| _ = sources[to].insert(from)));
        for (block, &[label, first, second, fuel, mix, left]) in ids.iter().enumerate() {
            builder.begin_block(Some(label))?;
            if block == 0 {
                builder.load(uint, Some(first), index, None, [])?;
            } else {
                for (id, source) in [(first, 2), (second, if block % 3 == 0 { 1 } else { 4 }), (fuel, 5)] {
                    builder.phi(
                        uint,
                        Some(id),
                        sources[block].iter().map(|&from| (ids[from][source], ids[from][0])),
                    )?;
                }
            }
            let lent = builder.bitwise_xor(
                uint,
                None,
                first,
                if block == 0 { numbers[0] } else { ids[self.lenders[block]][4] },
            )?;
            let sum = builder.i_add(uint, None, lent, numbers[block])?;
            builder.i_mul(uint, Some(mix), sum, factor)?;
            let (is_empty, less) =
                (builder.i_equal(boolean, None, fuel, numbers[0])?, builder.i_sub(uint, None, fuel, numbers[1])?);
            builder.select(uint, Some(left), is_empty, numbers[0], less)?;
            let labels: Vec<_> = self.targets[block].iter().map(|&target| ids[target][0]).collect();
            let mut choice = builder.shift_right_logical(uint, None, mix, numbers[16])?;
            choice = builder.u_mod(uint, None, choice, numbers[labels.len().max(1)])?;
            choice = builder.select(uint, None, is_empty, numbers[0], choice)?;
            match labels[..] {
                [] => {
                    let place = builder.access_chain(element, None, results, [numbers[0], ids[0][1]])?;
                    let result = builder.bitwise_xor(uint, None, mix, second)?;
                    builder.store(place, result, None, []).and_then(|()| builder.ret())?
                }
                [only] => builder.branch(only)?,
                [zero, one] => builder
                    .i_equal(boolean, None, choice, numbers[1])
                    .and_then(|it| builder.branch_conditional(it, one, zero, []))?,
                _ => builder.switch(
                    choice,
                    labels[0],
                    (1..).map(Operand::LiteralBit32).zip(labels[1..].iter().copied()),
                )?,
            }
        }
        builder.end_function().map(|()| builder.module())
    }
}

/// The invocation's index, the buffer, and the type of a pointer to one of its elements.
fn interface(builder: &mut Builder, uint: u32) -> [u32; 3] {
    let array = builder.type_runtime_array(uint);
    let block = builder.type_struct([array]);
    let [index, results] = [(StorageClass::Input, uint), (StorageClass::StorageBuffer, block)].map(|(storage, ty)| {
        let pointer = builder.type_pointer(None, storage, ty);
        builder.variable(pointer, None, storage, None)
    });
    builder.name(results, "results");
    builder.decorate(index, Decoration::BuiltIn, [Operand::BuiltIn(BuiltIn::LocalInvocationIndex)]);
    builder.decorate(block, Decoration::Block, []);
    builder.member_decorate(block, 0, Decoration::Offset, [Operand::LiteralBit32(0)]);
    for (id, decoration, number) in [
        (array, Decoration::ArrayStride, 4),
        (results, Decoration::DescriptorSet, 0),
        (results, Decoration::Binding, 0),
    ] {
        builder.decorate(id, decoration, [Operand::LiteralBit32(number)]);
    }
    [index, results, builder.type_pointer(None, StorageClass::StorageBuffer, uint)]
}

/// Each block's immediate dominator. It has a lower index, since every block can be reached by forward edges.
fn dominators(targets: &[Vec<usize>]) -> Vec<usize> {
    let mut parents: Vec<_> = (0..targets.len()).map(|block| (block == 0).then_some(0)).collect();
    loop {
        let before = parents.clone();
        for (from, &to) in
            targets.iter().enumerate().flat_map(|(from, targets)| targets.iter().map(move |to| (from, to)))
        {
            let (mut one, mut other) = (from, parents[to].unwrap_or(from));
            while one != other {
                (one, other) = (one.min(other), parents[one.max(other)].unwrap_or(0));
            }
            parents[to] = Some(one);
        }
        if parents == before {
            return parents.into_iter().flatten().collect();
        }
    }
}
