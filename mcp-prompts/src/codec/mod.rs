//! Decodes and encodes JSON. It asks [`Revision`](crate::Revision) what each version supports.

mod content;
mod decode;
mod listing;
mod notification;
mod raw;
mod reader;
mod response;
mod schema;
mod writer;

pub(crate) use decode::{RejectedMessage, decode_message, split_batch, trim_message};
pub(crate) use listing::{EncodedList, ListKind, ListedItem};
pub(crate) use notification::{
    encode_acknowledgement, encode_list_changed, encode_notification, encode_progress,
};
pub(crate) use raw::{
    ID_SUFFIX_LENGTH, find_id, find_leading_id, find_member, find_trailing_id, for_each_member,
};
#[cfg(feature = "rmcp")]
pub(crate) use reader::read_parsed_object;
pub(crate) use response::{Page, Response, SERVER_INFO_KEY, encode_error, encode_response};
pub(crate) use schema::{SchemaDialect, write_schema};
pub(crate) use writer::*;
