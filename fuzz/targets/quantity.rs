//! A quantity prints as an equal one, and its arithmetic does not overflow.
#![no_main]

use usher::api::Quantity;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(quantity) = text.parse::<Quantity>() else {
        return;
    };
    assert_eq!(
        quantity.to_string().parse::<Quantity>().as_ref(),
        Ok(&quantity)
    );
    let double = quantity.plus(&quantity);
    assert_eq!(double.units() > 0, quantity.units() > 0);
    assert!(!double.to_string().is_empty());
});
