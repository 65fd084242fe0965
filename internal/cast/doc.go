// Package cast converts columns and scalars to other types on the CPU, and decodes encoded ones.
package cast
