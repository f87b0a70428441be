//! The macro that declares a type once, for reading it and for checking its shape.

/// Declares views: each type gets an accessor for each field, and a shape. In parentheses a type
/// names the view whose fields it inherits, or `Node`:
///
/// ```text
/// pub Logger(Node) {
///     batch_size: Int64 = "batchSize",
///     mode: Text = "mode" => one_of(&["all", "request", "response"]),
/// }
/// ```
///
/// After `=>` comes a method of `schema::Field`. A type `as "Container"` takes its shape from
/// Kubernetes, and declares only the fields that are read.
macro_rules! views {
    ($(
        $(#[$doc:meta])*
        pub $name:ident($base:ident) $(as $builtin:literal)? {
            $(
                $(#[$field_doc:meta])*
                $field:ident: $type:ident $(<$item:ident>)? = $key:literal
                    $(=> $limit:ident($($argument:expr),*))*,
            )*
            $(..$more:expr)?
        }
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<'a>($base<'a>);

        // Some fields are declared only for the shape.
        #[allow(dead_code)]
        impl<'a> $name<'a> {
            pub fn of(value: &'a serde_json::Value) -> Self {
                $crate::object::view::node::Node::of(value).view()
            }

            pub fn if_set(self) -> Option<Self> {
                self.is_set().then_some(self)
            }

            $(
                $(#[$field_doc])*
                pub fn $field(self) -> $type<'a $(, $item<'a>)?> {
                    self.field($key)
                }
            )*
        }

        impl<'a> std::ops::Deref for $name<'a> {
            type Target = $base<'a>;

            fn deref(&self) -> &$base<'a> {
                &self.0
            }
        }

        impl<'a> $crate::object::view::node::View<'a> for $name<'a> {
            fn at(node: $crate::object::view::node::Node<'a>) -> Self {
                $name(node.view())
            }

            fn node(self) -> $crate::object::view::node::Node<'a> {
                self.0.node()
            }

            fn shape() -> $crate::object::schema::Shape {
                use $crate::object::schema::{Field, Shape};
                static SHAPE: std::sync::LazyLock<Shape> = std::sync::LazyLock::new(|| {
                    let declared = <$base<'_>>::shape().with([$(
                        (
                            $key,
                            Field::of(<$type<'_ $(, $item<'_>)?>>::shape())
                                $(.$limit($($argument),*))*
                        )
                    ),*]);
                    declared $(.with($more))? $(.completed_from($builtin))?
                });
                SHAPE.clone()
            }
        }
    )*};
}

pub(crate) use views;
