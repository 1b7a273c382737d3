//! One monomorphic implementation: what its types are, and how to bind it.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;

use super::closures::{local, stretched};
use super::instance::Instance;
use super::{constant_check, function_kind, keys, options, shapes, updated};
use crate::attribute::Output;
use crate::model::{Kind, Method};
use crate::runtime::Extent;

/// A constant expression that describes the body, and the expression that completes a contract.
type Parts = (TokenStream, TokenStream);

impl Instance<'_> {
    pub fn definition(&self) -> TokenStream {
        let (rt, model) = (self.rt, self.model);
        let (body, bind) = match (&model.factory, model.method("eval"), model.kind) {
            (Some(signature), Some(factory), _) => self.with_context(self.factory(factory, signature)),
            (_, Some(eval), Kind::Scalar) if model.options.batch.is_some() || model.asyncness().is_some() => {
                self.with_context(self.batched(eval))
            }
            (_, Some(eval), Kind::Scalar) => self.scalar(eval),
            (_, Some(eval), Kind::Table) => self.with_context(self.table(eval)),
            _ => self.with_context(self.aggregate().unwrap_or_default()),
        };
        let constants = model.method("new").map(|new| self.constructor(new)).map(|new| quote!(#rt::describe_new(#new)));
        let names = model.row_parameters().iter().chain(model.constant_parameters()).map(|parameter| &parameter.name);
        let default = |(place, value)| {
            let value = keys::supplied(rt, value);
            quote!((#place, #value))
        };
        let defaults: Vec<TokenStream> = self.defaults().map(default).collect();
        let (generics, docs) = (self.label(), &model.docs);
        let fields = [
            ("kind", (model.kind != Kind::Scalar).then(|| function_kind(rt, model.kind))),
            ("generics", (!generics.is_empty()).then(|| quote!(#generics))),
            ("names", Some(quote!(&[#(#names),*]))),
            ("docs", Some(quote!(&[#(#docs),*]))),
            ("options", options(model, rt)),
            ("defaults", (!defaults.is_empty()).then(|| quote!(&[#(#defaults),*]))),
            ("output", self.output_rule()),
            ("has_computed_partial", model.method("partial").map(|_| quote!(true))),
            ("constants", constants),
            ("body", Some(body)),
            ("bind", Some(bind)),
        ];
        // Clippy would warn the author of a base that adds nothing.
        let base = fields.iter().any(|(_, value)| value.is_none()).then(|| quote!(#rt::Definition::PLAIN));
        updated(quote!(#rt::Definition), fields, base)
    }

    /// Turns the second part into a `Bind` that first makes the context.
    fn with_context(&self, (body, completed): Parts) -> Parts {
        let (rt, [contract, definition, context]) = (self.rt, ["contract", "definition", "context"].map(local));
        let made = match (self.model.method("new").map(|new| self.constructor(new)), self.first_receiver()) {
            (Some(new), _) => quote!(#rt::construct(#contract, #new)?),
            (None, Some(receiver)) => self.without_new(receiver),
            (None, None) => quote!(()),
        };
        let made = if self.model.has_scratch() { quote!(#rt::WithScratch::new(#made)) } else { made };
        (body, quote!(#rt::Bind::With(|#contract, #definition| { let #context = #made; #completed })))
    }

    fn has_self(&self) -> bool {
        self.model.method("new").is_some() || self.first_receiver().is_some()
    }

    fn defaults(&self) -> impl Iterator<Item = (usize, &syn::Expr)> {
        self.model.options.defaults.iter().filter_map(|default| Some((self.model.place_of(default)?, &default.value)))
    }

    fn first_receiver(&self) -> Option<&syn::Receiver> {
        self.model.hooks().find_map(|method| method.signature.receiver())
    }

    /// A type with no fields needs no `new`. For any other, rustc names the missing fields at the first `&self`.
    fn without_new(&self, receiver: &syn::Receiver) -> TokenStream {
        let ty = &self.self_type;
        quote_spanned!(receiver.self_token.span=> { type WithoutNew = #ty; WithoutNew {} })
    }

    /// The parameter of a describing closure that stands for `self`.
    fn context(&self) -> TokenStream {
        let (context, ty) =
            (local("context"), if self.has_self() { self.self_type.to_token_stream() } else { quote!(()) });
        let rt = self.rt;
        if self.model.has_scratch() { quote!(#context: &#rt::WithScratch<#ty>) } else { quote!(#context: &#ty) }
    }

    fn same_as(&self, name: &syn::Ident) -> usize {
        self.model.row_parameters().iter().position(|parameter| name.unraw() == parameter.name).unwrap_or_default()
    }

    /// `None` if the Rust type says it all.
    fn output_rule(&self) -> Option<TokenStream> {
        let rt = self.rt;
        Some(match &self.model.options.output {
            Some(Output::Schema(text)) => quote!(#rt::OutputRule::Schema(#text)),
            Some(Output::SameAs(name)) => {
                let position = self.same_as(name);
                quote!(#rt::OutputRule::SameAs(#position))
            }
            None if self.model.method("output").is_some() || self.model.factory.is_some() => {
                quote!(#rt::OutputRule::Computed)
            }
            None => return None,
        })
    }

    fn factory(&self, factory: &Method<'_>, signature: &udf_schema::Signature) -> Parts {
        let (rt, shapes, root) =
            (self.rt, shapes::parameters(self.rt, signature, true), self.rt.root(factory.result().0));
        let completed = self.outcome(factory, quote!(#root::Completed), self.invoke(factory, &["contract"], &[]));
        (quote!(#rt::Body::of_factory(#shapes)), quote!(::core::result::Result::Ok(#completed?)))
    }

    fn scalar(&self, eval: &Method<'_>) -> Parts {
        let (rt, typed_context) = (self.rt, self.context());
        let run = if self.model.options.volatile.is_some() { quote!(volatile().run) } else { quote!(run) };
        let [contract, definition, context, job, builder] =
            ["contract", "definition", "context", "job", "builder"].map(local);
        let unpacked = self.unpack(eval.split_writer().0, "arg");
        let (pattern, body, output) =
            (&unpacked.pattern, self.producer(eval, &[], Some(&unpacked)), self.computed("output"));
        let described = quote!(#rt::describe(|#typed_context, #pattern, #builder| #body));
        let entry = quote!(|#context, #job| #job.#run(#[inline(always)] |#pattern, #builder| #body));
        if self.has_self() || self.model.has_scratch() || self.model.method("output").is_some() {
            self.with_context((described, quote!(#rt::scalar(#contract, #definition, #output, #context, #entry))))
        } else {
            (described, quote!(#rt::Bind::Scalar(#entry)))
        }
    }

    /// A batch function, or an `async` one.
    fn batched(&self, eval: &Method<'_>) -> Parts {
        let (rt, typed_context, is_batch) = (self.rt, self.context(), self.model.options.batch.is_some());
        let [contract, definition, context, job] = ["contract", "definition", "context", "job"].map(local);
        let unpacked = self.unpack(&eval.parameters, if is_batch { "slice" } else { "arg" });
        let (pattern, body) =
            (&unpacked.pattern, self.rows(eval, &unpacked, if is_batch { "results" } else { "returned" }));
        let (described, run) = match (self.model.asyncness(), is_batch) {
            (None, _) => (quote!(describe_batch(|#typed_context, #pattern| #body)), quote!(run(|#pattern| #body))),
            (Some(_), false) => (
                quote!(describe_async(|#typed_context, #pattern| async move { #body })),
                quote!(run_async(&__UDF_PERMITS, |#pattern| async move { #body })),
            ),
            (Some(_), true) => (
                quote!(describe_async_batch(|#typed_context, #pattern| async move { #body })),
                quote!(run_async_batch(&__UDF_PERMITS, |#pattern| async move { #body })),
            ),
        };
        let output = self.computed("output");
        (
            quote!(#rt::#described),
            quote!(#rt::batched(#contract, #definition, #output, #context, |#context, #job| #job.#run)),
        )
    }

    fn table(&self, eval: &Method<'_>) -> Parts {
        let (rt, typed_context) = (self.rt, self.context());
        let [contract, definition, context, job] = ["contract", "definition", "context", "job"].map(local);
        let unpacked = self.unpack(&eval.parameters, "arg");
        let (pattern, body, output) = (&unpacked.pattern, self.rows(eval, &unpacked, "rows"), self.computed("output"));
        let completed = quote!(#rt::table(#contract, #definition, #output, #context, |#context, #job| #job.run(move |#pattern| #body)));
        (quote!(#rt::describe_table(|#typed_context, #pattern| #body)), completed)
    }

    fn aggregate(&self) -> Option<Parts> {
        let (rt, model, typed_context) = (self.rt, self.model, self.context());
        let [contract, definition, context, job, builder, state, other] =
            ["contract", "definition", "context", "job", "builder", "state", "other"].map(local);
        let update = model.method("update")?;
        let described = |(pattern, body): Parts| quote!(|#typed_context, #state, #pattern| #body);
        let entry =
            |(pattern, body): Parts| quote!(|#context, #job| #job.run(#[inline(always)] |#state, #pattern| #body));
        let optional = |closure: Option<TokenStream>| {
            closure.map_or_else(
                || quote!(::core::option::Option::None),
                |closure| quote!(::core::option::Option::Some(#closure)),
            )
        };
        let method = |role: &str, variable: &[&str], ty: TokenStream| {
            let (method, variables) = (model.method(role)?, variable.iter().map(|name| local(name)));
            let body = self.outcome(method, ty, self.invoke(method, variable, &[]));
            Some(quote!(|#typed_context, #(#variables),*| #body))
        };
        let state_type = update.parameters.first()?.extent();
        let codec = match (method("save", &["state"], quote!(#rt::Bytes)), method("load", &["bytes"], quote!(_))) {
            (Some(save), Some(load)) => quote!(#rt::saved(#save, #load)),
            _ => rt.call(state_type, "native", quote!()),
        };
        let finish = self.producer(model.method("finish")?, &["state"], None);
        let described_update = described(self.step(update));
        let same_arguments = model.method("retract").map(|retract| {
            let (described, taken) = (described(self.step(retract)), local("taken"));
            let compared = stretched(&taken, Extent::of(retract.ident()));
            quote! {
                let #taken = #rt::same_arguments(#described);
                #rt::same_arguments(#described_update).compare(#compared);
            }
        });
        let body = quote!({
            #same_arguments
            #rt::describe_aggregate(#described_update, |#typed_context, #state, #builder| #finish, #codec)
        });
        let (update, retract) =
            (entry(self.step(update)), optional(model.method("retract").map(|retract| entry(self.step(retract)))));
        let merge = optional(model.method("merge").map(|merge| {
            let body = self.outcome(merge, quote!(()), self.invoke(merge, &["state", "other"], &[]));
            quote!(|#context, #state, #other| #body)
        }));
        let reset = method("reset", &[], quote!(_)).unwrap_or_else(|| rt.path(state_type, "default_state"));
        let size = optional(method("size", &["state"], quote!(::core::primitive::usize)));
        let (partial, output) = (self.computed("partial"), self.computed("output"));
        let completed = quote! {
            #rt::aggregate(#contract, #definition, (#partial, #output), #context, #rt::Methods {
                update: #update,
                retract: #retract,
                merge: #merge,
                finish: |#context, #state, #job| #job.run(|#builder| #finish),
                reset: #reset,
                size: #size,
                codec: #codec,
            })
        };
        Some((body, completed))
    }

    /// The checks that need this instance's types.
    pub fn checks(&self, definition: &TokenStream) -> TokenStream {
        let (rt, model) = (self.rt, self.model);
        let is_listed = model.options.unlisted.is_none();
        let rest = |(position, parameter): (usize, &crate::model::Parameter<'_>)| {
            constant_check(rt, parameter.extent(), quote!(#rt::check::rest(#position, #definition, #is_listed)))
        };
        let mut checks: TokenStream = model.row_parameters().iter().enumerate().map(rest).collect();
        checks.extend(self.defaults().map(|(place, value)| {
            constant_check(rt, Extent::of(value), quote!(#rt::check::default(#place, #definition, #is_listed)))
        }));
        let producer = model.method(if model.kind == Kind::Aggregate { "finish" } else { "eval" });
        checks.extend(match (&model.options.output, &model.schema) {
            (Some(Output::Schema(text)), Some(schema)) => {
                let declared = shapes::shape(rt, &schema.to_field().ty);
                let spelled = schema.to_string();
                let complaint = if has_bare_name(&text.value(), &spelled) {
                    quote!(#rt::check::output_with_bare_word(&#declared, #spelled, #definition))
                } else {
                    quote!(#rt::check::output(&#declared, #definition))
                };
                Some(constant_check(rt, Extent::of(text), complaint))
            }
            (Some(Output::SameAs(name)), _) => {
                let position = self.same_as(name);
                Some(constant_check(rt, Extent::of(name), quote!(#rt::check::same_as(#position, #definition))))
            }
            _ if model.factory.is_some() || model.method("output").is_some() => None,
            _ => {
                producer.map(|method| constant_check(rt, method.result(), quote!(#rt::check::any_result(#definition))))
            }
        });
        checks
    }
}

/// Whether a schema has a name with no type. Inside a type a bare word is a type, so such a schema reads otherwise there.
fn has_bare_name(written: &str, spelled: &str) -> bool {
    let as_type = |schema: &str| format!("({schema}\n)").parse::<udf_schema::Type>().ok();
    spelled.contains(":bytearray") && (as_type(written).is_none() || as_type(written) != as_type(spelled))
}
