//! NumPy arrays as plain bytes, so that neither the extension nor its build needs NumPy.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyByteArray;
use velo_lab::Instance;

pub type Array<'py> = Bound<'py, PyByteArray>;

/// An array of 32-bit numbers, in this machine's byte order.
pub fn array<'py, T: Copy + Into<u32>>(py: Python<'py>, values: &[T]) -> PyResult<Array<'py>> {
    PyByteArray::new_with(py, 4 * values.len(), |bytes| {
        for (place, &value) in bytes.as_chunks_mut().0.iter_mut().zip(values) {
            *place = u32::to_ne_bytes(value.into());
        }
        Ok(())
    })
}

pub fn numbers(bytes: &[u8]) -> impl ExactSizeIterator<Item = u32> {
    bytes.as_chunks().0.iter().map(|&four| u32::from_ne_bytes(four))
}

/// Rows of positions end to end, and the length of each.
#[derive(FromPyObject)]
struct Rows(PyBackedBytes, PyBackedBytes);

impl Rows {
    fn iter(&self) -> impl Iterator<Item = &[u8]> {
        let mut rest = &self.0[..];
        numbers(&self.1).map_while(move |length| rest.split_off(..4 * length as usize))
    }
}

/// Instances: their number, then h0, h1, the errors, the noise and the coins. Where there is only
/// one row, it serves all.
#[derive(FromPyObject)]
pub struct Batch(pub usize, Rows, Rows, Rows, Rows, Vec<u64>);

impl Batch {
    /// Gives `take` each instance with its row, until that gives false or an error.
    pub fn for_each<E>(
        &self,
        mut take: impl FnMut(usize, &Instance) -> Result<bool, E>,
    ) -> Result<(), E> {
        let Self(count, h0, h1, errors, noise, coins) = self;
        let (mut columns, mut instance) =
            ([h0, h1, errors, noise].map(Rows::iter), Instance::default());
        for row in 0..*count {
            let Instance { key: [h0, h1], error, noise, .. } = &mut instance;
            for (list, column) in [h0, h1, error, noise].into_iter().zip(&mut columns) {
                if let Some(bytes) = column.next() {
                    list.clear();
                    list.extend(numbers(bytes));
                }
            }
            instance.coins = coins.get(row).copied().unwrap_or(instance.coins);
            if !take(row, &instance)? {
                break;
            }
        }
        Ok(())
    }
}

/// The other way: h0, h1, the errors and the noise, each end to end, and the coins.
pub type Columns<'py> = (Vec<Array<'py>>, Vec<u64>);

pub fn columns<'py>(py: Python<'py>, instances: &[Instance]) -> PyResult<Columns<'py>> {
    let column = |index: usize| {
        let rows =
            instances.iter().map(|it| &[&it.key[0], &it.key[1], &it.error, &it.noise][index][..]);
        array(py, &Vec::from_iter(rows).concat())
    };
    let coins = instances.iter().map(|instance| instance.coins).collect();
    Ok(((0..4).map(column).collect::<PyResult<_>>()?, coins))
}
