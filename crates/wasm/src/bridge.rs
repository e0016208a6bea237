//! Carries control between a guest and the task that runs it.
//!
//! wasmtime keeps a list of the thread's active guests, which must unwind in the order in which it grew. Tasks switch
//! in any order, so a task may wait only while its guest is suspended. The store therefore lives in a future that
//! does nothing but report an [`Event`] and obey the [`Order`] that comes back, and the task polls it by hand.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

use async_trait::async_trait;
use wasmtime::{
    AsContextMut, Extern, FuncType, ImportType, Linker, ModuleExport, ResourceLimiterAsync, Result, Store,
    StoreContextMut, UpdateDeadline, Val, ValType, bail,
};

use crate::{Guest, Memory};

/// WASI's `path_open` takes nine.
const MOST_ARGUMENTS: usize = 12;
const MOST_TABLE_ELEMENTS: usize = 1 << 20;

/// Those that a function does not take are zero.
pub(crate) type Arguments = [u64; MOST_ARGUMENTS];

pub(crate) enum Order {
    Call(Arc<Export>, Arguments),
    /// Ends the import that the guest called last, or lets its memory grow.
    Return(u64),
}

pub(crate) enum Event {
    /// The guest called the import with this index.
    Import(usize, Arguments),
    /// The guest's memory is about to grow by this many bytes.
    Growing(usize),
    /// The last order to call has been carried out, or the instance has been made.
    Returned(Result<u64>),
}

pub(crate) struct Export {
    index: ModuleExport,
    parameters: Vec<ValType>,
    has_result: bool,
}

impl Export {
    pub(crate) fn new(index: ModuleExport, signature: &FuncType) -> Self {
        Self { index, parameters: signature.params().collect(), has_result: signature.results().len() > 0 }
    }
}

/// What both ends can reach. They are on one thread, but wasmtime asks for `Send`.
#[derive(Clone, Default)]
struct Shared(Arc<Mutex<Slots>>);

#[derive(Default)]
struct Slots {
    order: Option<Order>,
    event: Option<Event>,
    /// The address and the length of the guest's memory, as of the last event.
    memory: Option<(usize, usize)>,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Slots> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The task's end. Dropping it unwinds a suspended guest, and frees its memory.
pub(crate) struct Bridge {
    guest: Pin<Box<dyn Future<Output = Result<u64>>>>,
    shared: Shared,
}

impl Bridge {
    /// The first [`resume`](Self::resume) makes the instance.
    pub(crate) fn new(guest: &Guest) -> Self {
        let shared = Shared::default();
        let (linked, memory) = (guest.linked.clone(), guest.memory);
        let mut store = Store::new(linked.module().engine(), Side { shared: shared.clone(), made: None });
        store.limiter_async(|side| side);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|_| Ok(UpdateDeadline::Yield(1)));
        let run = async move {
            let instance = linked.instantiate_async(&mut store).await?;
            let memory = instance.get_module_export(&mut store, &memory).and_then(Extern::into_memory);
            store.data_mut().made = memory.map(|memory| (instance, memory));
            obey(store.as_context_mut(), Event::Returned(Ok(0))).await
        };
        Self { guest: Box::pin(run), shared }
    }

    /// Runs the guest until its next event, or until the clock ticks, which gives `None`.
    pub(crate) fn resume(&mut self, order: Option<Order>) -> Option<Event> {
        let mut slots = self.shared.lock();
        (slots.order, slots.memory) = (order, None);
        drop(slots);
        match self.guest.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Pending => self.shared.lock().event.take(),
            Poll::Ready(outcome) => {
                self.guest = Box::pin(async { bail!("the guest has ended") });
                Some(Event::Returned(outcome))
            }
        }
    }

    /// Empty unless the guest is waiting for an order.
    #[expect(unsafe_code, reason = "the store that owns the memory is held by the suspended future")]
    pub(crate) fn memory(&mut self) -> Memory<'_> {
        let Some((address, length)) = self.shared.lock().memory else { return Memory::new(&mut []) };
        // SAFETY: `obey` noted where the memory is and then suspended the guest, holding no reference into it. Only
        // `resume` or a drop can run the guest or free the memory. Both need `self`, and `resume` forgets the note.
        Memory::new(unsafe { std::slice::from_raw_parts_mut(std::ptr::with_exposed_provenance_mut(address), length) })
    }
}

/// The guest's end, which is the data of its store.
pub(crate) struct Side {
    shared: Shared,
    made: Option<(wasmtime::Instance, wasmtime::Memory)>,
}

pub(crate) fn define_import(
    linker: &mut Linker<Side>,
    import: &ImportType,
    signature: FuncType,
    index: usize,
) -> Result<()> {
    let result_type = signature.results().next();
    linker.func_new_async(import.module(), import.name(), signature, move |mut caller, values, results| {
        let mut arguments = Arguments::default();
        arguments.iter_mut().zip(values).for_each(|(argument, value)| *argument = to_bits(value));
        let result_type = result_type.clone();
        Box::new(async move {
            let bits = obey(caller.as_context_mut(), Event::Import(index, arguments)).await?;
            if let Some((result, kind)) = results.first_mut().zip(result_type) {
                *result = from_bits(bits, &kind);
            }
            Ok(())
        })
    })?;
    Ok(())
}

/// Reports `event`, then calls exports as it is told to, until it is told to return.
async fn obey(mut store: StoreContextMut<'_, Side>, mut event: Event) -> Result<u64> {
    let Some((instance, memory)) = store.data().made else { bail!("the guest called the host before it was made") };
    loop {
        let place = (memory.data_ptr(&store).expose_provenance(), memory.data_size(&store));
        match exchange(&store.data().shared.clone(), event, Some(place)).await {
            Order::Return(bits) => return Ok(bits),
            Order::Call(export, arguments) => {
                event = Event::Returned(call(&mut store, instance, &export, arguments).await);
            }
        }
    }
}

fn exchange(shared: &Shared, event: Event, memory: Option<(usize, usize)>) -> impl Future<Output = Order> {
    let mut slots = shared.lock();
    (slots.event, slots.memory) = (Some(event), memory);
    poll_fn(|_| shared.lock().order.take().map_or(Poll::Pending, Poll::Ready))
}

async fn call(
    store: &mut StoreContextMut<'_, Side>,
    instance: wasmtime::Instance,
    export: &Export,
    arguments: Arguments,
) -> Result<u64> {
    let Some(Extern::Func(function)) = instance.get_module_export(&mut *store, &export.index) else {
        bail!("the export is not a function");
    };
    let values: Vec<_> = export.parameters.iter().zip(arguments).map(|(kind, bits)| from_bits(bits, kind)).collect();
    let mut result = [Val::I32(0)];
    function.call_async(store, &values, &mut result[..usize::from(export.has_result)]).await?;
    Ok(to_bits(&result[0]))
}

fn to_bits(value: &Val) -> u64 {
    match *value {
        Val::I32(number) => number.cast_unsigned().into(),
        Val::I64(number) => number.cast_unsigned(),
        Val::F32(bits) => bits.into(),
        Val::F64(bits) => bits,
        _ => 0,
    }
}

fn from_bits(bits: u64, kind: &ValType) -> Val {
    match kind {
        ValType::I64 => Val::I64(bits.cast_signed()),
        ValType::F32 => Val::F32(bits as u32),
        ValType::F64 => Val::F64(bits),
        _ => Val::I32(bits as i32),
    }
}

#[async_trait]
impl ResourceLimiterAsync for Side {
    /// The initial memory was counted before the instance was made. The task refuses by not resuming the guest.
    async fn memory_growing(&mut self, current: usize, desired: usize, _maximum: Option<usize>) -> Result<bool> {
        if self.made.is_some() {
            exchange(&self.shared, Event::Growing(desired.saturating_sub(current)), None).await;
        }
        Ok(true)
    }

    async fn table_growing(&mut self, _current: usize, desired: usize, _maximum: Option<usize>) -> Result<bool> {
        Ok(desired <= MOST_TABLE_ELEMENTS)
    }
}
