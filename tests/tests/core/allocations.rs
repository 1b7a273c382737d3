use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use udf_runtime::RowBuffer;

use crate::support::*;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: each call is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: `System` has the same contract, and makes every block.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: `System` has the same contract, and makes every block.
        unsafe { System.dealloc(block, layout) }
    }
}

fn allocations(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

#[test]
fn a_batch_allocates_nothing_for_each_row() {
    let texts = column("chararray", (0..8192).map(|n| format!("a long enough text {n}").into()).collect());
    let bags = column("{(long)}", (0..8192).map(|n| Value::Bag(values![n, n])).collect());
    let sizes = column("chararray", (0..8192).map(|n| ["Small", "large"][n % 2].into()).collect());
    let vectors = column("{(float)}", (0..8192).map(|n| Value::Bag(values![n, n])).collect());
    let calls = [
        ("other_size", vec![sizes]),
        ("address_of", vec![vectors]),
        ("pig.concat", vec![texts.clone(), constant("!")]),
        ("try_parse_long", vec![texts.clone()]),
        ("tokenize", vec![texts]),
        ("bag_sum", vec![bags]),
    ];
    for (name, inputs) in calls {
        let scalar = resolve(name, &inputs).unwrap().scalar().unwrap();
        let count = allocations(|| drop(scalar.call(&inputs, 8192).unwrap()));
        assert!(count < 100, "{name} allocated {count} times");
    }
}

#[test]
fn the_row_entry_allocates_nothing_once_its_buffer_has_grown() {
    let (values, mut buffer) = (values!["left", "right"], RowBuffer::default());
    let scalar =
        resolve("pig.concat", &[column("chararray", vec![]), column("chararray", vec![])]).unwrap().scalar().unwrap();
    let mut once = || assert_eq!(scalar.call_row(&values, &mut buffer).unwrap().as_str(), Some("leftright"));
    once();
    assert_eq!(allocations(|| (0..100).for_each(|_| once())), 0);
}

#[test]
fn nor_does_that_of_a_loaded_library() {
    let loaded = udf_runtime::abi::round_trip(&REGISTRY).unwrap();
    let concat =
        loaded.resolve("pig.concat", &[Type::CharArray.into(), Type::CharArray.into()]).unwrap().scalar().unwrap();
    let mut mean = loaded.resolve("tour.mean", &[Type::Double.into()]).unwrap().aggregate().unwrap().states(1).unwrap();
    let (texts, mut buffer) = (values!["left", "right"], RowBuffer::default());
    let mut once = || {
        assert_eq!(concat.call_row(&texts, &mut buffer).unwrap().as_str(), Some("leftright"));
        mean.update_row(&[Value::Double(1.5)], 0).unwrap();
        assert_eq!(mean.finish_row(0), Ok(Value::Double(1.5)));
    };
    once();
    assert_eq!(allocations(|| (0..100).for_each(|_| once())), 0);
}
